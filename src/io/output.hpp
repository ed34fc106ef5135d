#pragma once

#include <bit>
#include <set>

#include "image/rows.hpp"
#include "io/document.hpp"

namespace texup {

// What a conversion may throw away, once the user has named it.
enum class Loss { alpha, channels, range, parts };
constexpr auto names(Loss) { return std::array{"alpha", "channels", "range", "parts"}; }

// `keep` gives a chain of mips where the source has one, and to a DDS that is made from another format.
enum class Mips { keep, none, full };
constexpr auto names(Mips) { return std::array{"keep", "none", "full"}; }

struct WriteOptions {
    std::optional<Depth> depth;
    std::optional<int> quality;  // of JPEG and lossy WebP
    bool keep_palette = false;
    std::string dds_format;  // empty keeps the source's
    Mips mips = Mips::keep;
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
    WriteOptions options;
    std::vector<OutputPart> parts;

    int quality() const { return options.quality.value_or(95); }

    // How much larger a part is than its source, across and down.
    std::array<double, 2> zoom(size_t part = 0) const {
        const Layout &from = source.parts[part].image, &to = parts[part].texels.layout;
        return {1.0 * to.width / from.width, 1.0 * to.height / from.height};
    }

    // The level of a part's chain of mips that has the source's size, if it is exactly that size doubled so often.
    std::optional<int> level_of_source(size_t part) const {
        const Size from = source.parts[part].image.size(), to = parts[part].texels.layout.size();
        const auto scale = static_cast<unsigned>(to.width / from.width);
        const int level = std::countr_zero(scale);
        const bool fits = std::has_single_bit(scale) && to == Size{from.width << level, from.height << level};
        return fits ? std::optional(level) : std::nullopt;
    }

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

// How many levels a chain of mips has, down to 1×1.
inline int full_chain(Size top) {
    return static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(top.width, top.height))));
}

}  // namespace texup
