#pragma once

#include <any>
#include <optional>

#include "base/file.hpp"
#include "image/image.hpp"
#include "texture/hints.hpp"

namespace texup {

struct Codec;
using Format = const Codec*;

using Rgba = std::array<uint8_t, 4>;

struct Palette {
    std::vector<Rgba> colors;
    Image indices;  // one 8-bit channel
    int bits = 8;   // of an index in the file
};

// One picture of a file: an EXR part, a TIFF page, a cube's face or an array's layer.
struct Part {
    Image image;
    Hints hints;
    std::optional<Palette> palette;
    std::vector<Image> mips;  // the levels below `image`
    std::any native;          // how it was stored, for a writer of the same format
};

struct Document {
    Format format = nullptr;  // null if it came from no file
    std::vector<Part> parts;
    bool cubes = false;  // the parts are faces, six to a cube: +X, -X, +Y, -Y, +Z, -Z
    Bytes icc;
    int orientation = 1;                // as in EXIF; the pixels are as stored
    std::vector<std::string> notes;     // what the user should know about how it was read
    std::vector<std::string> own_tags;  // that say something of the texels, and that only its own format holds

    Document() = default;
    explicit Document(Image image) : parts(1) { parts[0].image = std::move(image); }
};

struct ReadOptions {
    std::string name{};       // of the file, if it has one
    Format format = nullptr;  // that it has been found to be

    // Hears of each picture before memory is taken for it, and may throw.
    std::function<void(const Layout&)> on_layout = nullptr;

    // A blank image, if the layout is within the context's limits.
    Image allocate(const Layout& layout) const;
};

}  // namespace texup
