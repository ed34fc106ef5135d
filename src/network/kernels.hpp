#pragma once

#include <cstddef>

#include "network/shape.hpp"

// The hot loops, built once for each instruction set. Matrices have a row for each feature and a column for each
// texel, so every texel takes the same steps in a vector lane of its own, wherever a tile puts it.
namespace texup {

// Counts of columns are multiples of this, the widest vector.
constexpr int column_step = 16;

// c = clamp(a b + bias + add, low, high), then zero wherever `gate` is not strictly between its bounds.
// `add` and `gate` are optional, and laid out like c; `add` may be c.
struct Product {
    int rows, depth, columns;
    const float* a;
    ptrdiff_t a_row_step, a_depth_step;
    const float* b;
    ptrdiff_t b_stride;
    float* c;
    ptrdiff_t c_stride;
    float low, high;
    const float* bias = nullptr;  // one for each row
    const float* add = nullptr;
    const float* gate = nullptr;
    float gate_low = 0, gate_high = 0;
};

// c += a transpose(b), where a and b have `columns` columns and no gap between rows, nor has c.
struct OuterProduct {
    int a_rows, b_rows, columns;
    const float* a;
    const float* b;
    float* c;
};

// One channel's patches. taps[y * side + x] points at the texels that lie (x, y) from each patch's corner.
struct Patches {
    Shape shape;
    int side, columns;
    const float* const* taps;
    float* features;  // window² rows
    float* base;      // 4 rows: top left, top right, bottom left, bottom right
    float* low;       // 4 rows: the limiter's bounds for the result
    float* high;
};

struct Kernels {
    const char* name;
    int strip;  // columns that fill the registers and keep a small model's activations in L1
    void (*multiply)(const Product&);
    void (*multiply_outer)(const OuterProduct&);
    void (*prepare)(const Patches&);
    // values = clamp(values + base, low, high)
    void (*finish)(float* values, const float* base, const float* low, const float* high, size_t count);
};

}  // namespace texup
