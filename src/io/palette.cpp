#include "io/palette.hpp"

#include <bit>
#include <unordered_map>

#include "base/error.hpp"
#include "pipeline/tile.hpp"

namespace texup {
namespace {

int distance(const Rgba& a, const Rgba& b) {
    int color = 0;
    for (int c = 0; c < 3; ++c) color += (a[c] - b[c]) * (a[c] - b[c]);
    // Colour counts as far as it shows, and alpha above all.
    return color * (std::min(a[3], b[3]) + 1) / 256 + 12 * (a[3] - b[3]) * (a[3] - b[3]);
}

// Engines give meaning to indices, such as a colour key or a glow. So a texel keeps its source's index on a tie, and
// an entry that the source does not use is never chosen.
Image indices_of(const Image& band, int first_row, int height, const Palette& palette,
                 const std::vector<uint8_t>& used) {
    Image indices(Layout{band.width, band.height, 1});
    std::unordered_map<uint32_t, uint8_t> nearest;
    std::vector<int> columns(band.width);
    for (int x = 0; x < band.width; ++x) columns[x] = under(x, band.width, palette.indices.width);
    for (int y = 0; y < band.height; ++y) {
        for (int x = 0; x < band.width; ++x) {
            Rgba color{0, 0, 0, 255};
            std::copy_n(band.row(y) + x * band.texel_bytes(), band.channels, color.begin());
            const auto away = [&](uint8_t index) { return distance(color, palette.colors[index]); };
            const auto [entry, is_new] = nearest.try_emplace(std::bit_cast<uint32_t>(color));
            if (is_new) entry->second = std::ranges::min(used, {}, away);
            const uint8_t own = palette.indices.row(under(first_row + y, height, palette.indices.height))[columns[x]];
            indices.row(y)[x] = away(own) <= away(entry->second) ? own : entry->second;
        }
    }
    return indices;
}

}  // namespace

Document indexed_document(Palette palette, bool has_alpha, const ReadOptions& options) {
    const int channels = has_alpha ? 4 : 3;
    Document document(
        options.allocate({palette.indices.width, palette.indices.height, channels, Depth::u8, 3, has_alpha}));
    uint8_t* texel = document.parts[0].image.row(0);
    for (const uint8_t index : palette.indices.bytes) {
        if (index >= palette.colors.size())
            fail("a texel names colour {} of a palette of {}", index, palette.colors.size());
        texel = std::copy_n(palette.colors[index].begin(), channels, texel);
    }
    document.parts[0].palette = std::move(palette);
    return document;
}

RowSource stored_rows(const Output& output, size_t part) {
    const RowSource& texels = output.parts[part].texels;
    const Palette* palette = output.palette(part);
    if (!palette) return texels;
    std::array<bool, 256> seen{};
    std::vector<uint8_t> used;
    for (const uint8_t index : palette->indices.bytes) {
        if (!std::exchange(seen[index], true)) used.push_back(index);
    }
    return {Layout{texels.layout.width, texels.layout.height, 1},
            [=](int first, int count) {
                return indices_of(texels.rows(first, count), first, texels.layout.height, *palette, used);
            },
            texels.bands_at_once};
}

}  // namespace texup
