#pragma once

#include <array>

#include "temporal/grid.hpp"

// Reading a grid between its cells. Cell (x, y) lies at the point (x, y).
namespace texup::temporal {

// Lanczos's weights for the cells from 2 before to 3 after a point, given its fraction.
std::array<float, 6> lanczos_taps(float fraction);

using Tap = TapOf<float>;

// For each output column, or row.
std::vector<Tap> taps_along(int samples, int pixels, float jitter, bool jittered);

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

inline Light bilinear(const Grid<Light>& grid, const Spot& at) {
    const auto along = [&](int y) -> Light {
        const Light& left = grid.clamped(at.x, y);
        return left + at.right * (grid.clamped(at.x + 1, y) - left);
    };
    const Light top = along(at.y);
    return top + at.down * (along(at.y + 1) - top);
}

}  // namespace texup::temporal
