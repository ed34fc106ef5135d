#include "metrics/simple.hpp"

#include <Eigen/Geometry>
#include <numbers>

#include "base/parallel.hpp"

namespace texup {
namespace {

constexpr int sum_tile_side = 256;

double mean_over_texels(const Pair& pair, const std::function<double(const Planes&, const Planes&)>& sum) {
    const auto score = [&](Rect tile) { return sum(pair.reference(tile), pair.test(tile)); };
    return sum_over_tiles({0, 0, pair.width, pair.height}, sum_tile_side, score) / pair.width / pair.height;
}

// The mean step to the right plus the mean step down, from texels at coordinates of this parity.
double mean_steps(const Pair& pair, int parity) {
    const auto steps_along = [&](int size) { return (size - parity) / 2; };
    const double across = 1.0 / steps_along(pair.width) / pair.height,
                 down = 1.0 / steps_along(pair.height) / pair.width;
    return sum_over_tiles({0, 0, pair.width, pair.height}, sum_tile_side, [&](Rect tile) {
        const Planes planes = pair.test({tile.x, tile.y, tile.width + 1, tile.height + 1});
        double sum = 0;
        for (const Plane& plane : planes) {
            for (int y = 0; y < tile.height; ++y) {
                const Eigen::Map<const Eigen::ArrayXf> row(plane.row(y), tile.width),
                    below(plane.row(y + 1), tile.width);
                if (y % 2 == parity) sum += down * (below - row).abs().sum();
                for (int x = parity; x < tile.width; x += 2) sum += across * std::abs(plane.at(x + 1, y) - row[x]);
            }
        }
        return sum / static_cast<double>(planes.size());
    });
}

// Summed over the texels, and averaged over the channels.
double squared_error(const Planes& reference, const Planes& test) {
    const auto values = [](const Plane& plane) {
        return Eigen::Map<const Eigen::ArrayXf>(plane.row(0), std::ssize(plane.values())).cast<double>();
    };
    double sum = 0;
    for (size_t c = 0; c < test.size(); ++c) sum += (values(reference[c]) - values(test[c])).square().sum();
    return sum / static_cast<double>(test.size());
}

double angle_at(const Planes& reference, const Planes& test, size_t i, float scale, float offset) {
    const auto vector = [&](const Planes& planes) -> Eigen::Vector3d {
        return Eigen::Array3d(planes[0][i], planes[1][i], planes[2][i]) * scale + offset;
    };
    const Eigen::Vector3d a = vector(reference), b = vector(test);
    return std::atan2(a.cross(b).norm(), a.dot(b)) * 180 / std::numbers::pi;
}

Worst largest_over(const Pair& pair, int side, const std::function<Worst(Rect)>& score) {
    const std::vector<Rect> tiles = tiles_of({0, 0, pair.width, pair.height}, side);
    std::vector<Worst> all(tiles.size());
    parallel_for(static_cast<int>(tiles.size()), [&](int i) { all[i] = score(tiles[i]); });
    return std::ranges::max(all, {}, &Worst::value);
}

template <class Error>
Worst largest_at_a_texel(const Pair& pair, Error error) {
    return largest_over(pair, sum_tile_side, [&](Rect tile) {
        const Planes reference = pair.reference(tile), test = pair.test(tile);
        Worst worst{-1, {}};
        for (int i = 0; i < tile.width * tile.height; ++i) {
            if (const double value = error(reference, test, i); value > worst.value)
                worst = {value, {tile.x + i % tile.width, tile.y + i / tile.width, 1, 1}};
        }
        return worst;
    });
}

}  // namespace

double psnr(const Pair& pair) { return -10 * std::log10(mean_over_texels(pair, squared_error)); }

Worst worst_tile(const Pair& pair) {
    constexpr int side = 32;
    Worst worst = largest_over(pair, side, [&](Rect tile) {
        const int width = std::min(side, pair.width), height = std::min(side, pair.height);
        const Rect full{std::min(tile.x, pair.width - width), std::min(tile.y, pair.height - height), width, height};
        return Worst{squared_error(pair.reference(full), pair.test(full)) / width / height, full};
    });
    worst.value = -10 * std::log10(worst.value);
    return worst;
}

Worst worst_texel(const Pair& pair) {
    Worst worst = largest_at_a_texel(pair, [](const Planes& reference, const Planes& test, size_t i) {
        float error = 0;
        for (size_t c = 0; c < test.size(); ++c) error = std::max(error, std::abs(reference[c][i] - test[c][i]));
        return error;
    });
    worst.value = std::round(worst.value * 255e3) / 1e3;  // so that one step is exactly 1
    return worst;
}

Worst worst_angle(const Pair& pair, float scale, float offset) {
    return largest_at_a_texel(pair, [=](const Planes& reference, const Planes& test, size_t i) {
        return angle_at(reference, test, i, scale, offset);
    });
}

double grid(const Pair& pair) {
    constexpr double floor = 0.02 / 255;  // makes a flat picture score 1
    return (mean_steps(pair, 1) + floor) / (mean_steps(pair, 0) + floor);
}

double mean_angle(const Pair& pair, float scale, float offset) {
    return mean_over_texels(pair, [&](const Planes& reference, const Planes& test) {
        double sum = 0;
        for (size_t i = 0; i < test[0].size(); ++i) sum += angle_at(reference, test, i, scale, offset);
        return sum;
    });
}

}  // namespace texup
