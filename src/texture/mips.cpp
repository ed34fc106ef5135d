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

// sRGB's curve both ways, by tables that are fine enough for 16-bit texels.
struct Curve {
    static constexpr int top = 4095;
    std::array<float, top + 2> to_light, from_root{};
    std::array<float, 256> of_byte{};

    Curve() : to_light{} {
        for (size_t i = 0; i < of_byte.size(); ++i) of_byte[i] = srgb_to_linear(static_cast<float>(i) / 255);
        for (int i = 0; i <= top + 1; ++i) {
            const float value = static_cast<float>(i) / top;
            to_light[i] = srgb_to_linear(value);
            from_root[i] = linear_to_srgb(value * value);
        }
    }

    static float at(const std::array<float, top + 2>& table, float value) {
        const int i = static_cast<int>(value * top);
        return table[i] + (value * top - static_cast<float>(i)) * (table[i + 1] - table[i]);
    }
};

// The mean over each texel of a row of `width`.
Plane narrowed(const Plane& row, int width, const std::vector<std::vector<std::pair<int, float>>>& columns) {
    Plane means(width, 1);
    if (columns.empty()) {
        for (size_t x = 0; x < means.size(); ++x) means[x] = 0.5F * (row[2 * x] + row[2 * x + 1]);
    }
    for (size_t x = 0; x < columns.size(); ++x) {
        for (const auto& [source_x, share] : columns[x]) means[x] += share * row[source_x];
    }
    return means;
}

Image next_level(const Image& image, const Treatment& treatment, bool srgb) {
    static const Curve curve;
    Image level(image.resized(std::max(image.width / 2, 1), std::max(image.height / 2, 1)));
    const int weighted =
        image.has_alpha && treatment.alpha == AlphaUse::coverage && !image.premultiplied ? image.colors : 0;
    const int curved = srgb ? image.colors : 0;
    constexpr float least_weight = 1e-5F;  // which keeps the hidden colour where nothing shows
    std::vector<std::vector<std::pair<int, float>>> columns;
    for (int x = 0; image.width % 2 != 0 && x < level.width; ++x)
        columns.push_back(footprint(x, level.width, image.width));
    parallel_for(level.height, [&](int y) {
        Planes sums(image.channels, Plane(image.width, 1));
        // In an 8-bit picture, the curve is a lookup.
        const auto to_light = [&](float value) {
            return image.depth == Depth::u8 ? curve.of_byte[static_cast<int>(value * 255.5F)]
                                            : Curve::at(curve.to_light, value);
        };
        for (const auto& [source_y, share] : footprint(y, level.height, image.height)) {
            Planes row = load(image, {0, source_y, image.width, 1});
            for (int c = 0; c < image.channels; ++c) {
                const std::span values = row[c].values();
                for (size_t x = 0; c < curved && x < values.size(); ++x) values[x] = to_light(values[x]);
                for (size_t x = 0; c < weighted && x < values.size(); ++x)
                    values[x] *= row[image.alpha()][x] + least_weight;
                for (size_t x = 0; x < values.size(); ++x) sums[c][x] += share * values[x];
            }
        }
        for (Plane& plane : sums) plane = narrowed(plane, level.width, columns);
        for (int c = 0; c < image.colors; ++c) {
            const std::span values = sums[c].values();
            for (size_t x = 0; c < weighted && x < values.size(); ++x)
                values[x] /= sums[image.alpha()][x] + least_weight;
            for (size_t x = 0; c < curved && x < values.size(); ++x)
                values[x] = Curve::at(curve.from_root, std::sqrt(std::min(values[x], 1.0F)));
        }
        if (treatment.normal_length) set_length(*treatment.normal_length, sums);
        store(sums, level, 0, y);
    });
    return level;
}

// above[v] is the share of texels whose alpha, in 8 bits, is v or more.
std::array<double, 257> shares_above(const Image& image) {
    std::array<double, 257> above{};
    const double share = 1.0 / image.width / image.height;
    for (int y = 0; y < image.height; ++y) {
        const Planes row = load(image, {0, y, image.width, 1});
        for (const float alpha : row[image.alpha()].values())
            above[static_cast<int>(Range{0, 1}.clamp(alpha) * 510 + 1) / 2] += share;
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
