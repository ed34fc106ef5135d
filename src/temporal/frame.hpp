#pragma once

#include "image/image.hpp"
#include "temporal/grid.hpp"

// docs/temporal.md gives the conventions.
namespace texup::temporal {

struct Geometry {
    Point motion;  // to where it was in the frame before, in input pixels
    float depth;
    float reactive;
};

// Sample p holds the scene at p + 0.5 - jitter.
struct Frame {
    Grid<Light> color;
    Grid<Geometry> geometry;
    Point jitter = Point::Zero();
};

// Halton(2, 3) less a half, repeating after 8 × scale² frames.
Point halton_jitter(int64_t frame, double scale);

int enlarged(int side, double scale);

// Each pixel is the mean of light(point) over a Fibonacci lattice in it, which measures an upright edge in 13ths.
template <class Scene>
Grid<Light> supersampled(int side, Scene light) {
    constexpr int samples = 13, stride = 5;
    Grid<Light> picture(side, side);
    for_each_cell(picture, [&](int x, int y) {
        Light sum = Light::Zero();
        for (int i = 0; i < samples; ++i)
            sum += light(point(x, y) + (point(i, (i * stride + 2) % samples) + 0.5F) / samples);
        picture(x, y) = sum / samples;
    });
    return picture;
}

// The image's first four channels; alpha is 1 if it has none.
Grid<Light> light_of(const Image& image);

// An integer depth gets sRGB's curve and straight alpha.
Image image_of(const Grid<Light>& light, bool alpha, Depth depth);

}  // namespace texup::temporal
