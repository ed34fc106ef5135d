#include "io/palette.hpp"

#include <bit>
#include <utility>

#include "base/error.hpp"
#include "network/wide.hpp"
#include "pipeline/tile.hpp"

namespace texup {
namespace {

// Colour counts as far as it shows, and alpha above all.
int distance(const Rgba& color, int red, int green, int blue, int alpha) {
    const auto square = [](int value) { return value * value; };
    const int shown = (square(color[0] - red) + square(color[1] - green) + square(color[2] - blue)) *
                      (std::min<int>(color[3], alpha) + 1);
    return (shown >> 8) + 12 * square(color[3] - alpha);
}

// Finds the nearest of some of a palette's colours, and remembers the latest answers.
class Nearest {
public:
    Nearest(const Palette& palette, const std::vector<uint8_t>& used) : used_(used) {
        for (const uint8_t index : used) {
            for (size_t c = 0; c < 4; ++c) channels_[c].push_back(palette.colors[index][c]);
        }
        known_.fill({palette.colors[used[0]], search(palette.colors[used[0]])});
    }

    uint8_t operator()(const Rgba& color) {
        auto& [last, index] = known_[std::bit_cast<uint32_t>(color) * 2654435761U >> 18];
        if (std::exchange(last, color) != color) index = search(color);
        return index;
    }

private:
    uint8_t search(const Rgba& color) const {
        int least = INT32_MAX;  // a distance, with its place in the low byte
        for (int i = 0; i < std::ssize(used_); ++i)
            least = std::min(
                least, distance(color, channels_[0][i], channels_[1][i], channels_[2][i], channels_[3][i]) << 8 | i);
        return used_[least & 255];
    }

    const std::vector<uint8_t>& used_;
    std::array<std::vector<int>, 4> channels_;
    std::array<std::pair<Rgba, uint8_t>, 1 << 14> known_;
};

// Engines give meaning to indices, such as a colour key or a glow. So a texel keeps its source's index on a tie, and
// an entry that the source does not use is never chosen.
Image indices_of(const Image& band, int first_row, int height, const Palette& palette,
                 const std::vector<uint8_t>& used) {
    Image indices(Layout{band.width, band.height, 1});
    Nearest nearest(palette, used);
    std::vector<int> columns(band.width);
    for (int x = 0; x < band.width; ++x) columns[x] = under(x, band.width, palette.indices.width);
    with_wide_code([&] {
        for (int y = 0; y < band.height; ++y) {
            const uint8_t *sources = palette.indices.row(under(first_row + y, height, palette.indices.height)),
                          *texel = band.row(y);
            for (int x = 0; x < band.width; ++x, texel += band.channels) {
                const Rgba color{texel[0], texel[1], texel[2], band.channels > 3 ? texel[3] : uint8_t{255}};
                const auto away = [&](const Rgba& other) {
                    return distance(color, other[0], other[1], other[2], other[3]);
                };
                const uint8_t own = sources[columns[x]], found = nearest(color);
                indices.row(y)[x] = away(palette.colors[own]) <= away(palette.colors[found]) ? own : found;
            }
        }
    });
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
