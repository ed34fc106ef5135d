#pragma once

#include <istream>
#include "io/output.hpp"

namespace texup {

// What a format can hold.
struct Capacity {
    enum class Alpha { none, straight, premultiplied, either };

    std::vector<Depth> depths{};  // from the coarsest; none if it cannot be written
    int max_side = INT32_MAX;
    int least_colors = 1, most_colors = 3;
    Alpha alpha = Alpha::straight;
    bool soft_alpha = true, negative = true;
    bool extra_channels = false, parts = false, palette = false, profile = false;
    int engine_side = INT32_MAX;  // past which engines do not load it
    int block = 1;                // sides should be multiples of this
    std::string variant{};        // of the format, if it has several
};

// The code for a format. A writer gets only layouts that target_layouts() allows.
struct Coder {
    Document (*read)(std::istream& stream, const ReadOptions& options);
    void (*write)(const Output& output, Sink& sink);

    // In place of the row's, where it depends on the file.
    Capacity (*capacity)(const Document& source, const WriteOptions& options) = nullptr;
};

// For a reader that takes the whole file.
template <auto Read>
Document from_bytes(std::istream& stream, const ReadOptions& options) {
    return Read(read_all(stream), options);
}

// A row of the table in codecs.cpp.
struct Codec {
    std::string name;
    std::vector<std::string> extensions;
    std::vector<std::string_view> signatures;  // where '?' is any byte but the first two
    const Coder* coder;                        // null if the build left it out
    Capacity capacity{};
    std::string plugin{};  // OpenImageIO's; empty lets it choose

    // Seldom a texture, and its extensions have other uses. In a folder, one that cannot be read is passed over.
    bool is_guest = false;

    bool is_writable() const { return !capacity.depths.empty(); }

    // Fails if the build left it out.
    const Coder& code() const;
};

std::span<const Codec> codecs();

// By the extension, in any letter case. Null for none.
Format format_named_by(const Path& path);

// By the first 12 bytes. Null for none; TGA has no signature.
Format format_signed_by(ByteView start);

// Such as "png|jpg|tga".
std::string writable_extensions();

}  // namespace texup
