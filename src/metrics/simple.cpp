#include "metrics/simple.hpp"

#include <Eigen/Geometry>
#include <numbers>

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

}  // namespace

double psnr(const Pair& pair) {
    return -10 * std::log10(mean_over_texels(pair, [](const Planes& reference, const Planes& test) {
        const auto values = [](const Plane& plane) {
            return Eigen::Map<const Eigen::ArrayXf>(plane.row(0), std::ssize(plane.values())).cast<double>();
        };
        double sum = 0;
        for (size_t c = 0; c < test.size(); ++c) sum += (values(reference[c]) - values(test[c])).square().sum();
        return sum / static_cast<double>(test.size());
    }));
}

double grid(const Pair& pair) {
    constexpr double floor = 0.02 / 255;  // makes a flat picture score 1
    return (mean_steps(pair, 1) + floor) / (mean_steps(pair, 0) + floor);
}

double mean_angle(const Pair& pair, float scale, float offset) {
    return mean_over_texels(pair, [&](const Planes& reference, const Planes& test) {
        double sum = 0;
        for (size_t i = 0; i < test[0].size(); ++i) {
            const auto vector = [&](const Planes& planes) -> Eigen::Vector3d {
                return Eigen::Array3d(planes[0][i], planes[1][i], planes[2][i]) * scale + offset;
            };
            const Eigen::Vector3d a = vector(reference), b = vector(test);
            sum += std::atan2(a.cross(b).norm(), a.dot(b));
        }
        return sum * 180 / std::numbers::pi;
    });
}

}  // namespace texup
