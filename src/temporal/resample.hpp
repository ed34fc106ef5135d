#pragma once

#include <array>

#include "temporal/grid.hpp"

// Reading a grid between its cells. Cell (x, y) lies at the point (x, y).
namespace texup::temporal {

// Lanczos's weights for the cells from 2 before to 3 after a point, for each of its fractions.
constexpr int lanczos_phases = 256;
using LanczosTaps = std::array<float, 6>;
extern const std::array<LanczosTaps, lanczos_phases + 1> lanczos_table;

inline const LanczosTaps& lanczos_taps(float fraction) {
    return lanczos_table[static_cast<int>(fraction * lanczos_phases + 0.5F)];  // NOLINT(bugprone-incorrect-roundings)
}

// The cell above and to the left of a point, and how far past it the point is.
struct Spot {
    int x = 0, y = 0;
    float right = 0, down = 0;

    Spot() = default;
    Spot(int column, int row, float past_column, float past_row)
        : x(column), y(row), right(past_column), down(past_row) {}
    explicit Spot(const Point& at)
        : x(whole_below(at.x())),
          y(whole_below(at.y())),
          right(at.x() - static_cast<float>(x)),
          down(at.y() - static_cast<float>(y)) {}

    // Of the four cells round it, row by row.
    Eigen::Array4f shares() const {
        return Eigen::Array4f(1 - right, right, 1 - right, right) * Eigen::Array4f(1 - down, 1 - down, down, down);
    }
};

inline bool is_inside(const Point& at, int width, int height) {
    return at.x() >= -0.5F && at.y() >= -0.5F && at.x() <= static_cast<float>(width) - 0.5F &&
           at.y() <= static_cast<float>(height) - 0.5F;
}

using Corners = std::array<Light, 4>;

EIGEN_ALWAYS_INLINE Corners corners(const Grid<Light>& grid, const Spot& at) {
    const int left = std::max(at.x, 0), right = std::min(at.x + 1, grid.width - 1);
    const int top = std::max(at.y, 0), bottom = std::min(at.y + 1, grid.height - 1);
    return {grid(left, top), grid(right, top), grid(left, bottom), grid(right, bottom)};
}

EIGEN_ALWAYS_INLINE Light bilinear(const Corners& four, const Spot& at) {
    const Light top = four[0] + at.right * (four[1] - four[0]), bottom = four[2] + at.right * (four[3] - four[2]);
    return top + at.down * (bottom - top);
}

// Six taps, because history is read again in every frame, and any blur adds up. Limited, because beside a bright light
// the filter's lobes would outweigh all else.
EIGEN_ALWAYS_INLINE Light lanczos(const Grid<Light>& grid, const Spot& at, const Corners& four) {
    if (at.right == 0 && at.down == 0) return four[0];
    const LanczosTaps &across = lanczos_taps(at.right), &down = lanczos_taps(at.down);
    Light sum = Light::Zero();
    if (at.x >= 2 && at.y >= 2 && at.x + 3 < grid.width && at.y + 3 < grid.height) {
        const Light* row = &grid(at.x - 2, at.y - 2);
        for (int y = 0; y < 6; ++y, row += grid.width) {
            sum += down[y] * ((across[0] * row[0] + across[1] * row[1]) + (across[2] * row[2] + across[3] * row[3]) +
                              (across[4] * row[4] + across[5] * row[5]));
        }
    } else {
        for (int i = 0; i < 36; ++i)
            sum += across[i % 6] * down[i / 6] * grid.clamped(at.x - 2 + i % 6, at.y - 2 + i / 6);
    }
    const Light low = four[0].min(four[1]).min(four[2].min(four[3])),
                high = four[0].max(four[1]).max(four[2].max(four[3]));
    const Light slack = 0.5F * (high - low) + 0.05F * high.abs();
    return sum.max(low - slack.min(0.5F * low.abs())).min(high + slack);
}

}  // namespace texup::temporal
