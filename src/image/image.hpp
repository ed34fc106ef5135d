#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "api/texup/types.hpp"
#include "base/zeroed.hpp"
#include "image/edge.hpp"
#include "image/plane.hpp"

namespace texup {

constexpr auto names(Depth) { return std::array{"8-bit", "16-bit", "half", "float"}; }
constexpr bool is_float(Depth depth) { return depth == Depth::f16 || depth == Depth::f32; }
constexpr size_t bytes_per_value(Depth depth) { return depth == Depth::u8 ? 1 : depth == Depth::f32 ? 4 : 2; }

// Colour comes first (grey, or R, G and B), then alpha, then any other channels.
struct Layout {
    int width = 0, height = 0, channels = 0;
    Depth depth = Depth::u8;
    int colors = channels >= 3 ? 3 : 1;
    bool has_alpha = false;
    bool premultiplied = false;

    int alpha() const { return colors; }
    size_t texel_bytes() const { return channels * bytes_per_value(depth); }
    size_t row_bytes() const { return width * texel_bytes(); }
    Size size() const { return {width, height}; }
    Rect whole() const { return {0, 0, width, height}; }
    Layout resized(Size to) const { return resized(to.width, to.height); }
    Layout resized(int new_width, int new_height) const {
        Layout layout = *this;
        layout.width = new_width;
        layout.height = new_height;
        return layout;
    }
};

// Fails for an input that is past the context's limits.
void check_limits(const Layout& layout);

// Interleaved texels at the depth that they were stored in, top row first.
struct Image : Layout {
    ZeroedBytes bytes;

    Image() = default;
    explicit Image(const Layout& layout) : Layout(layout), bytes(row_bytes() * height) {}

    uint8_t* row(int y) { return bytes.data() + y * row_bytes(); }
    const uint8_t* row(int y) const { return bytes.data() + y * row_bytes(); }
};

// One plane for each channel. Integers become [0,1].
Planes load(const Image& image, Rect rect, Edges edges = {});

// The same, with the part `within` standing for the whole image.
Planes load(const Image& image, Rect within, Rect rect, Edges edges);

// The reverse of load, with the planes' corner at (x, y). Integers are rounded, and finite values that the depth
// cannot hold are clamped.
void store(const Planes& planes, Image& image, int x, int y);

// A row's stored values, one channel after another.
void split_row(const Image& image, int y, uint8_t* channels);

// `rect` lies inside the image.
Image cropped(const Image& image, Rect rect);

Image converted(const Image& image, Depth depth);

// Channel i of the result is channel order[i]. The caller sets what the channels mean.
Image with_channels(const Image& image, std::span<const int> order);

// The colour alone, with grey spread over three channels.
Image rgb_of(const Image& image);

// What an EXIF orientation, from 1 to 8, asks of the stored picture: to be read from its right or its bottom, and then
// transposed.
struct Turn {
    bool from_right, from_bottom, transposed;

    explicit Turn(int orientation)
        : from_right(orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8),
          from_bottom(orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7),
          transposed(orientation >= 5) {}
};

// As it is meant to be seen.
Image upright(const Image& image, int orientation);

}  // namespace texup
