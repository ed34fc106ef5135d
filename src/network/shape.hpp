#pragma once

#include <array>

namespace texup {

// `paper` is Fujieda and Harada's: raw values, biases, activations capped at 1.
// `centred` sees one channel less its window's mean, has no biases, and is limited against halos.
enum class Form { paper, centred };
constexpr auto names(Form) { return std::array{"paper", "centred"}; }

// The enlargement that the network's output is added to.
enum class Base { none, bilinear, bicubic };
constexpr auto names(Base) { return std::array{"none", "bilinear", "bicubic"}; }

// docs/models.md gives the arithmetic.
struct Shape {
    Form form = Form::centred;
    int window = 5;  // side of the neighbourhood; odd
    int width = 32;
    int blocks = 1;
    Base base = Base::bilinear;

    bool operator==(const Shape&) const = default;
};

constexpr int max_window = 9;

}  // namespace texup
