#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "base/parallel.hpp"
#include "base/system.hpp"
#include "network/wide.hpp"

namespace texup::temporal {

// Linear R, G and B, premultiplied, and alpha.
using Light = Eigen::Array4f;
using Point = Eigen::Array2f;

// Alpha counts, so that a black thing on nothing has edges too.
inline Light brightness_weights() { return {0.25F, 0.5F, 0.25F, 0.25F}; }

struct Bounds {
    Light low, high;

    void include(const Bounds& other) {
        low = low.min(other.low);
        high = high.max(other.high);
    }
    Light clamp(const Light& light) const { return light.max(low).min(high); }
};

template <class T>
struct Grid {
    int width = 0, height = 0;
    std::vector<T> cells;

    Grid() = default;
    Grid(int columns, int rows) { resize(columns, rows); }

    // The cells are then undefined. At the same size it costs nothing.
    void resize(int columns, int rows) {
        width = columns;
        height = rows;
        const size_t count = static_cast<size_t>(columns) * rows;
        if (cells.capacity() < count) {
            cells.reserve(count);
            prefer_huge_pages(cells.data(), count * sizeof(T));
        }
        cells.resize(count);
    }

    // For the kernels, to which every cell is a row of floats. Null if it is empty.
    float* floats() { return empty() ? nullptr : reinterpret_cast<float*>(cells.data()); }
    const float* floats() const { return empty() ? nullptr : reinterpret_cast<const float*>(cells.data()); }

    bool empty() const { return cells.empty(); }
    bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }
    T& operator()(int x, int y) { return cells[static_cast<size_t>(y) * width + x]; }
    const T& operator()(int x, int y) const { return cells[static_cast<size_t>(y) * width + x]; }

    // The border goes on for ever.
    T& clamped(int x, int y) { return (*this)(std::clamp(x, 0, width - 1), std::clamp(y, 0, height - 1)); }
    const T& clamped(int x, int y) const { return (*this)(std::clamp(x, 0, width - 1), std::clamp(y, 0, height - 1)); }
};

// The cells either side. At the border the inner one stands for both, so that a wire there still stands out.
inline std::pair<int, int> neighbours(int index, int size) {
    return {index > 0 ? index - 1 : std::min(1, size - 1), index < size - 1 ? index + 1 : std::max(size - 2, 0)};
}

// Calls visit(cell) for (x, y) and its eight neighbours.
template <class AnyGrid, class Visit>
EIGEN_ALWAYS_INLINE void around(AnyGrid& grid, int x, int y, Visit visit) {
    const auto [left, right] = neighbours(x, grid.width);
    const auto [above, below] = neighbours(y, grid.height);
    for (const int row : {above, y, below}) {
        visit(grid(left, row));
        visit(grid(x, row));
        visit(grid(right, row));
    }
}

// Rows that a thread takes at a time.
constexpr int frame_band = 16;

// Calls visit(x, y) for every cell, with the rows shared among the threads.
template <class T, class Visit>
void for_each_cell(const Grid<T>& grid, Visit visit) {
    parallel_bands(grid.height, frame_band, [&](int top, int bottom) {
        with_wide_code<Rounding::fused>([&] {
            for (int y = top, width = grid.width; y < bottom; ++y) {
                for (int x = 0; x < width; ++x) visit(x, y);
            }
        });
    });
}

// std::floor is a call without SSE4.
inline int whole_below(float value) {
    const int truncated = static_cast<int>(value);
    return truncated - (static_cast<float>(truncated) > value);
}

inline Point point(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

}  // namespace texup::temporal
