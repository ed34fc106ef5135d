#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "base/unset.hpp"

namespace texup {

struct Size {
    int width = 0, height = 0;

    bool operator==(const Size&) const = default;
};

// May reach outside an image, where an edge mode says what it holds.
struct Rect {
    int x = 0, y = 0, width = 0, height = 0;

    Rect grown(int margin) const { return {x - margin, y - margin, width + 2 * margin, height + 2 * margin}; }
    Rect scaled(int factor) const { return {x * factor, y * factor, width * factor, height * factor}; }
    Rect moved(int right, int down) const { return {x + right, y + down, width, height}; }
    bool operator==(const Rect&) const = default;
};

// The least that holds both, and what both hold, which may have no area.
Rect hull(Rect a, Rect b);
Rect overlap(Rect a, Rect b);

// Covers `area` with tiles of at most that size, row by row.
std::vector<Rect> tiles_of(Rect area, Size most);
inline std::vector<Rect> tiles_of(Rect area, int side) { return tiles_of(area, {side, side}); }

// One channel as floats, with no gap between rows.
class Plane {
public:
    // Vector code may read this many floats past the last texel.
    static constexpr size_t slack = 64;

    Plane() = default;
    Plane(int width, int height) : Plane(width, height, Unset{}) { std::ranges::fill(values(), 0.0F); }
    Plane(int width, int height, float value) : width_(width), height_(height), values_(size() + slack, value) {}

    // For a caller that writes every texel.
    struct Unset {};
    Plane(int width, int height, Unset) : width_(width), height_(height), values_(size() + slack) {
        std::fill_n(values_.data() + size(), slack, 0.0F);
    }

    int width() const { return width_; }
    int height() const { return height_; }
    size_t size() const { return static_cast<size_t>(width_) * height_; }
    float* row(int y) { return values_.data() + static_cast<ptrdiff_t>(y) * width_; }
    const float* row(int y) const { return values_.data() + static_cast<ptrdiff_t>(y) * width_; }
    float& at(int x, int y) { return row(y)[x]; }
    float at(int x, int y) const { return row(y)[x]; }
    float& operator[](size_t i) { return values_[i]; }
    float operator[](size_t i) const { return values_[i]; }
    std::span<float> values() { return {values_.data(), size()}; }
    std::span<const float> values() const { return {values_.data(), size()}; }

private:
    int width_ = 0, height_ = 0;
    UnsetVector<float> values_;
};

using Planes = std::vector<Plane>;

Plane transposed(const Plane& plane);

// `rect` lies inside the plane.
Plane cropped(const Plane& plane, Rect rect);
Planes cropped(const Planes& planes, Rect rect);

// Without `margin` texels on each side.
Plane trimmed(const Plane& plane, int margin);
Planes trimmed(Planes planes, int margin);

}  // namespace texup
