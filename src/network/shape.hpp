#pragma once

#include <array>

namespace texup {

// `paper` is Fujieda and Harada's: raw values, biases, activations capped at 1.
// `centred` sees one channel less its window's mean, has no biases, and is limited against halos.
// `deep` is centred too, but sees RGB and hints of its compression, and has a 3×3 window in every later layer.
enum class Form { paper, centred, deep };
constexpr auto names(Form) { return std::array{"paper", "centred", "deep"}; }

// The enlargement that the network's output is added to.
enum class Base { none, bilinear, bicubic };
constexpr auto names(Base) { return std::array{"none", "bilinear", "bicubic"}; }

// `fast` multiplies in 16 bits where the device gains by that. It suits values up to about 1 that are stored in 8 bits.
enum class Products { fp32, fast };
constexpr auto names(Products) { return std::array{"fp32", "fast"}; }

// docs/models.md gives the arithmetic.
struct Shape {
    Form form = Form::centred;
    int window = 5;  // side of the neighbourhood; odd
    int width = 32;
    int blocks = 1;
    Base base = Base::bilinear;
    int scale = 2;

    bool operator==(const Shape&) const = default;
};

constexpr int max_window = 9;

// The shipped patch models' form, window and base, which have the fastest code.
static constexpr bool is_usual(const Shape& shape) {
    return shape.form == Form::centred && shape.window == 5 && shape.base == Base::bilinear;
}

// What the deep form is told about each texel, a plane each. A codec has three: its coarseness, and that times the
// texel's place in its block, from -1 to 1, across and down.
namespace hint {
constexpr int jpeg = 0, chroma = 3, blocks = 6;
constexpr int data = 9;  // 1 where the plane is no colour, and must get no grain
constexpr int count = 10;
}  // namespace hint

}  // namespace texup
