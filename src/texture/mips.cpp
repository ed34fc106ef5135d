#include "texture/mips.hpp"

#include <numeric>

#include "base/parallel.hpp"
#include "image/srgb.hpp"

namespace texup {
namespace {

// The source texels under texel `index` of `count`, each with its share.
std::vector<std::pair<int, float>> footprint(int index, int count, int size) {
    const double ratio = static_cast<double>(size) / count, from = index * ratio, to = from + ratio;
    std::vector<std::pair<int, float>> shares;
    for (int i = static_cast<int>(from); i < to && i < size; ++i) {
        shares.emplace_back(i, static_cast<float>((std::min<double>(i + 1, to) - std::max<double>(i, from)) / ratio));
    }
    return shares;
}

Image next_level(const Image& image, const Treatment& treatment, bool srgb) {
    Image level(image.resized(std::max(image.width / 2, 1), std::max(image.height / 2, 1)));
    const bool weighted = image.has_alpha && treatment.alpha == AlphaUse::coverage && !image.premultiplied;
    const int curved = srgb ? image.colors : 0;
    std::vector<std::vector<std::pair<int, float>>> columns(level.width);
    for (int x = 0; x < level.width; ++x) columns[x] = footprint(x, level.width, image.width);
    parallel_for(level.height, [&](int y) {
        Planes sums(image.channels, Plane(level.width, 1));
        Plane totals(level.width, 1);
        for (const auto& [source_y, row_share] : footprint(y, level.height, image.height)) {
            Planes row = load(image, {0, source_y, image.width, 1});
            for (int c = 0; c < curved; ++c) std::ranges::transform(row[c].values(), row[c].row(0), srgb_to_linear);
            for (int x = 0; x < level.width; ++x) {
                for (const auto& [source_x, column_share] : columns[x]) {
                    // The small addend keeps the hidden colour where nothing shows.
                    const float share = row_share * column_share,
                                weight = weighted ? share * (row[image.alpha()][source_x] + 1e-5F) : share;
                    totals[x] += weight;
                    for (int c = 0; c < image.channels; ++c)
                        sums[c][x] += (c < image.colors ? weight : share) * row[c][source_x];
                }
            }
        }
        for (int c = 0; c < image.colors; ++c) {
            for (int x = 0; x < level.width; ++x)
                sums[c][x] = c < curved ? linear_to_srgb(sums[c][x] / totals[x]) : sums[c][x] / totals[x];
        }
        if (treatment.normal_length) set_length(*treatment.normal_length, sums);
        store(sums, level, 0, y);
    });
    return level;
}

// above[v] is the share of texels whose alpha, in 8 bits, is v or more.
std::array<double, 257> shares_above(const Image& image) {
    std::array<double, 257> above{};
    for (int y = 0; y < image.height; ++y) {
        const Planes row = load(image, {0, y, image.width, 1});
        for (const float alpha : row[image.alpha()].values())
            above[std::lround(Range{0, 1}.clamp(alpha) * 255)] += 1.0 / image.width / image.height;
    }
    std::partial_sum(above.rbegin(), above.rend(), above.rbegin());
    return above;
}

// Bends alpha so that `share` of the texels pass a test at one half; 0 and 1 stay. Averaging alone thins out foliage.
void hold_coverage(Image& level, double share) {
    const std::array<double, 257> above = shares_above(level);
    const auto miss = [&](int value) { return std::abs(above[value] - share) + 1e-9 * std::abs(value - 128); };
    int best = 128;
    for (int value = 1; value < 256; ++value) best = miss(value) < miss(best) ? value : best;
    const float pivot = (static_cast<float>(best) - 0.5F) / 255;
    for (int y = 0; y < level.height; ++y) {
        Planes row = load(level, {0, y, level.width, 1});
        for (float& alpha : row[level.alpha()].values())
            alpha = alpha < pivot ? 0.5F * alpha / pivot : 1 - 0.5F * (1 - alpha) / (1 - pivot);
        store(row, level, 0, y);
    }
}

}  // namespace

std::vector<Image> make_mips(const Image& top, int count, const Treatment& treatment, bool srgb) {
    std::vector<Image> levels;
    while (std::ssize(levels) < count)
        levels.push_back(next_level(levels.empty() ? top : levels.back(), treatment, srgb));
    if (levels.empty() || !top.has_alpha || top.premultiplied || treatment.kind == Kind::data ||
        treatment.kind == Kind::normal)
        return levels;
    // Only a cut-out, which is mostly clear or solid, meets an alpha test. Smoke and glass keep their mean.
    const std::array<double, 257> above = shares_above(top);
    const double solid = above[224], soft = above[32] - solid;
    if (soft < 3 * solid && soft < 1 - above[32] + solid) {
        for (Image& level : levels) hold_coverage(level, above[128]);
    }
    return levels;
}

}  // namespace texup
