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

EIGEN_ALWAYS_INLINE Bounds bounds_of(const Corners& four) {
    return {four[0].min(four[1]).min(four[2].min(four[3])), four[0].max(four[1]).max(four[2].max(four[3]))};
}

// Beside a bright light, Lanczos's lobes would outweigh all else. So where its result is further from the bilinear one
// than the four nearest cells are from each other, this goes back to the bilinear one.
EIGEN_ALWAYS_INLINE Light without_ringing(const Light& sharp, const Light& soft, const Bounds& four) {
    const Light detail = sharp - soft, range = four.high - four.low + 0.04F * four.high.abs() + 1e-12F;
    return (soft + detail / (1 + ((detail / range).square() + 1e-6F).square())).max(four.low - 0.5F * four.low.abs());
}

// Six taps, because history is read again in every frame, and any blur adds up.
EIGEN_ALWAYS_INLINE Light plain_lanczos(const Grid<Light>& grid, const Spot& at) {
    if (at.right == 0 && at.down == 0) return grid(at.x, at.y);
    const LanczosTaps &across = lanczos_taps(at.right), &down = lanczos_taps(at.down);
    if (at.x < 2 || at.y < 2 || at.x + 3 >= grid.width || at.y + 3 >= grid.height) {
        Light sum = Light::Zero();
        for (int i = 0; i < 36; ++i)
            sum += across[i % 6] * down[i / 6] * grid.clamped(at.x - 2 + i % 6, at.y - 2 + i / 6);
        return sum;
    }
    // Down first, on plain floats, so that the compiler takes two cells in a vector.
    const float* top = grid(at.x - 2, at.y - 2).data();
    const ptrdiff_t step = 4 * static_cast<ptrdiff_t>(grid.width);
    std::array<float, 24> line;
    for (int i = 0; i < 24; ++i) {
        line[i] = (down[0] * top[i] + down[1] * top[i + step] + down[2] * top[i + 2 * step]) +
                  (down[3] * top[i + 3 * step] + down[4] * top[i + 4 * step] + down[5] * top[i + 5 * step]);
    }
    const auto part = [&](size_t x) -> Light { return across[x] * Light::Map(&line[4 * x]); };
    return (part(0) + part(1) + part(2)) + (part(3) + part(4) + part(5));
}

EIGEN_ALWAYS_INLINE Light lanczos(const Grid<Light>& grid, const Spot& at) {
    const Corners four = corners(grid, at);
    return without_ringing(plain_lanczos(grid, at), bilinear(four, at), bounds_of(four));
}

}  // namespace texup::temporal
