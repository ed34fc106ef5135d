#pragma once

#include <set>

#include "image/rows.hpp"
#include "io/document.hpp"

namespace texup {

// What a conversion may throw away, once the user has named it.
enum class Loss { alpha, channels, range, parts };
constexpr auto names(Loss) { return std::array{"alpha", "channels", "range", "parts"}; }

struct WriteOptions {
    std::optional<Depth> depth;
    std::optional<int> quality;  // of JPEG and lossy WebP
    bool keep_palette = false;
    std::string dds_format;  // empty keeps the source's
    std::set<Loss> losses;
};

struct OutputPart {
    RowSource texels;

    // The `count` levels below an image of this part.
    std::function<std::vector<Image>(const Image&, int count)> make_mips;
};

// A file to write: `source`, enlarged.
struct Output {
    const Document& source;
    Format format;
    int scale;
    WriteOptions options;
    std::vector<OutputPart> parts;

    int quality() const { return options.quality.value_or(95); }

    // How the source stored a part, if it is of the format that `Native` belongs to.
    template <class Native>
    const Native* native(size_t part = 0) const {
        return std::any_cast<Native>(&source.parts[part].native);
    }

    // The source's palette, if the output must be indexed on it.
    const Palette* palette(size_t part = 0) const {
        const std::optional<Palette>& own = source.parts[part].palette;
        return options.keep_palette && own ? &*own : nullptr;
    }
};

}  // namespace texup
