#include "texture/statistics.hpp"

#include <Eigen/Core>
#include <mutex>
#include <numeric>

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace texup {
namespace {

using Direction = std::array<float, 3>;

// About 16,000 texels, from rows spread over the image. Black, and what alpha hides, is left out unless there is
// nothing else: it is an atlas's or a cut-out's background.
std::vector<Direction> sample_colors(const Image& image) {
    const int rows = std::min(image.height, 64), step = image.width / 256 | 1;
    std::vector<Direction> content, background;
    for (int i = 0; i < rows; ++i) {
        const Planes row = load(image, {0, (2 * i + 1) * image.height / (2 * rows), image.width, 1});
        for (int x = i % step; x < image.width; x += step) {
            const Direction color{row[0][x], row[1][x], row[2][x]};
            if (!std::isfinite(color[0] + color[1] + color[2])) continue;
            const bool hidden = color == Direction{} || (image.has_alpha && row[3][x] == 0);
            (hidden ? background : content).push_back(color);
        }
    }
    return content.empty() ? background : content;
}

}  // namespace

std::vector<Range> channel_ranges(const Image& image) {
    std::vector<Range> ranges(image.channels);
    std::mutex mutex;
    parallel_rows(image.width, image.height, [&](int y) {
        const Planes row = load(image, {0, y, image.width, 1});
        std::vector<Range> own(row.size());
        for (size_t c = 0; c < row.size(); ++c) {
            const auto values = Eigen::ArrayXf::Map(row[c].row(0), image.width);
            if (!is_float(image.depth)) {
                own[c] = {values.minCoeff(), values.maxCoeff()};
                continue;
            }
            for (const float value : values) {
                if (std::isfinite(value)) own[c].include(value);
            }
        }
        const std::lock_guard lock(mutex);
        for (size_t c = 0; c < row.size(); ++c)
            ranges[c] = {std::min(ranges[c].low, own[c].low), std::max(ranges[c].high, own[c].high)};
    });
    for (Range& range : ranges) {
        if (range.low > range.high) range = {0, 0};
    }
    return ranges;
}

std::string describe_non_finite(const Image& image) {
    size_t count = 0;
    std::string first;
    for (int y = 0; y < image.height && is_float(image.depth); ++y) {
        const Planes row = load(image, {0, y, image.width, 1});
        for (int x = 0; x < image.width; ++x) {
            const auto bad = std::ranges::find_if(row, [&](const Plane& plane) { return !std::isfinite(plane[x]); });
            if (bad != row.end() && count++ == 0)
                first = fmt::format("texel ({}, {}) is {}", x, y, std::isnan((*bad)[x]) ? "NaN" : "infinite");
        }
    }
    return count < 2 ? first : fmt::format("{}, and {} more are NaN or infinite", first, count - 1);
}

bool is_grey(const Image& image) {
    for (int y = 0; y < image.height && image.colors == 3; ++y) {
        const Planes row = load(image, {0, y, image.width, 1});
        if (!std::ranges::equal(row[0].values(), row[1].values()) ||
            !std::ranges::equal(row[0].values(), row[2].values()))
            return false;
    }
    return true;
}

Green green_direction(const Image& image) {
    // Every texel, wrapped, so that a repeat or a shift of a tiling map gets the same answer.
    const std::vector<Rect> tiles = tiles_of(image.whole(), 128);
    std::vector<Eigen::Array3d> sums(tiles.size());
    parallel_for(static_cast<int>(tiles.size()), [&](int i) {
        const Rect& tile = tiles[i];
        const Planes rows = load(image, {tile.x, tile.y, tile.width + 1, tile.height + 1}, {Edge::wrap, Edge::wrap});
        sums[i].setZero();
        for (int y = 0; y < tile.height; ++y) {
            const auto at = [&](size_t c, int right, int down) {
                return Eigen::Map<const Eigen::ArrayXf>(rows[c].row(y + down) + right, tile.width);
            };
            const auto red_down = (at(0, 0, 1) - at(0, 0, 0)) + (at(0, 1, 1) - at(0, 1, 0));
            const auto green_right = (at(1, 1, 0) - at(1, 0, 0)) + (at(1, 1, 1) - at(1, 0, 1));
            sums[i] +=
                Eigen::Array3d((red_down * green_right).sum(), red_down.square().sum(), green_right.square().sum());
        }
    });
    const Eigen::Array3d total =
        std::accumulate(sums.begin(), sums.end(), Eigen::Array3d(0, 0, 0),
                        [](const Eigen::Array3d& a, const Eigen::Array3d& b) -> Eigen::Array3d { return a + b; });
    const double product = total[0], red_power = total[1], green_power = total[2];
    const double clear = 0.01 * std::sqrt(red_power * green_power);
    return product < -clear ? Green::up : product > clear ? Green::down : Green::unknown;
}

bool NormalStatistics::looks_like_normals() const {
    // Object-space normals point everywhere, but no colour texture lies so exactly on the sphere.
    const bool object_space =
        !grey && tight > 0.95F && std::abs(length - 1) < 0.01F && std::hypot(mean[0], mean[1], mean[2]) < 0.7F;
    return object_space || (centred() && mean[2] > 0.5F && roughly_unit > 0.8F);
}

NormalStatistics normal_statistics(const Image& image) {
    NormalStatistics result;
    const std::vector<Direction> colors = image.colors == 3 ? sample_colors(image) : std::vector<Direction>{};
    if (colors.empty()) return result;
    std::array<Range, 3> ranges;
    for (const Direction& color : colors) {
        for (int c = 0; c < 3; ++c) ranges[c].include(color[c]);
        result.grey = result.grey && color[0] == color[1] && color[0] == color[2];
    }
    if (std::min(ranges[0].low, ranges[1].low) < -0.02F) {
        result.scale = 1;
        result.offset = 0;
    }
    const float share = 1 / static_cast<float>(colors.size());
    std::vector<float> lengths;
    for (Direction vector : colors) {
        for (int c = 0; c < 3; ++c) {
            vector[c] = vector[c] * result.scale + result.offset;
            result.mean[c] += vector[c] * share;
        }
        lengths.push_back(std::sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]));
    }
    for (int c = 0; c < 3; ++c) result.constant[c] = ranges[c].low == ranges[c].high;
    result.blue_empty = ranges[2].low >= 0 && ranges[2].high < 0.04F;
    const auto middle = lengths.begin() + std::ssize(lengths) / 2;
    std::ranges::nth_element(lengths, middle);
    result.length = *middle;
    const auto within = [&](float centre, float tolerance) {
        return share * static_cast<float>(std::ranges::count_if(
                           lengths, [=](float length) { return std::abs(length - centre) <= tolerance; }));
    };
    // How far a length is moved by 8-bit rounding, by compression, and by an artist who blurs or blends the map.
    constexpr float by_rounding = 0.015F, by_compression = 0.05F, by_editing = 0.25F;
    result.tight = within(result.length, by_rounding);
    result.close = within(result.length, by_compression);
    result.roughly_unit = within(1, by_editing);
    return result;
}

}  // namespace texup
