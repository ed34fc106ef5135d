#pragma once

#include <cstddef>

#include "blocks/blocks.hpp"
#include "network/shape.hpp"
#include "temporal/kernels.hpp"

// The hot loops, built once for each instruction set. Every value takes the same steps in a vector lane of its own,
// wherever a tile puts it.
namespace texup {

// Counts of columns are multiples of this, the widest vector.
constexpr int column_step = 16;
constexpr int widest_strip = 64;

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

// One channel's patches. taps[y] points at the texel that lies y below the first patch's corner.
struct Patches {
    Shape shape;
    int side, columns;
    const float* const* taps;
    float* features;  // window² rows; null if they are not wanted
    float* base;      // scale² rows, for the texels that replace the middle one, from the top left
    float* low;       // as many: the limiter's bounds for the result
    float* high;
    const float* const* hints;  // for the deep form: each hint of the middle texels
    float* hint_features;       // a row for each, if this is the channel that sets their contrast
};

// Winograd's F(4×4, 3×3), from Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks". A 3×3 layer over a
// tile of 4×4 texels becomes 36 products, where it would take 144.
enum class Winograd {
    inputs,         // the 6×6 texels round a tile to 36 values
    weights,        // 3×3 weights to 36
    outputs,        // 36 sums to the tile
    output_slopes,  // the transposes of the last two, for training
    weight_slopes
};

// Cell (x, y) of a small square starts rows[y] + columns[x] floats from its base.
struct Cells {
    ptrdiff_t rows[6], columns[6];
};

// Each cell is `channels` floats in a row. to = the transform of `from`, where `gate` is above 0, plus `add`. Those two
// are optional, and laid out like `to`.
struct Transform {
    Winograd kind;
    int channels;
    const float* from;
    const Cells& from_cells;
    float* to;
    const Cells& to_cells;
    bool rectify = false;  // `from`, first
    const float* add = nullptr;
    const float* gate = nullptr;
};

// A layer in 16-bit integers. Each word holds the values of two features, the first in its low half.
struct IntegerLayer {
    int input_pairs, outputs;
    const int* weights;  // by pair of inputs, then by output
    const int* starts;   // of each sum: the bias, and half a step to round by
    int shift;           // from a sum to its result
    bool has_skip;
};

struct IntegerRun {
    int columns, feature_count, layer_count;
    const IntegerLayer* layers;
    const float* features;
    // A centred model scales with its input, so each patch is brought to a length of 1, and keeps the same precision
    // whatever its contrast. Other networks' features must lie between -1 and 1.
    bool normalises;
    const float* gains;  // from each of the last sums to its output
    float* outputs;
};
constexpr float integer_one = 30000;
constexpr int most_integer_features = 64;

// One strip for patch::Follower, laid out as in a PatchRun.
struct Following {
    struct Channel {
        const float* const* taps;
        const float *low, *high;
        float *results, *own_shares, *means;
    };

    const float* const* leading_taps;
    const float *leading_features, *leading_results;
    Channel channels[2];
};

struct Kernels {
    const char* name;
    int strip;  // columns that fill the registers and keep a small model's activations in L1
    void (*multiply)(const Product&);
    void (*multiply_outer)(const OuterProduct&);
    void (*transform)(const Transform&);
    void (*prepare)(const Patches&);
    void (*follow)(const Following&);
    // values = clamp(values + base, low, high)
    void (*finish)(float* values, const float* base, const float* low, const float* high, size_t count);
    void (*run_integers)(const IntegerRun&);  // null where floats are as fast
    void (*encode_blocks)(const BlockRow&);
    temporal::TemporalKernels temporal;
};

#ifdef TEXUP_ISA
namespace TEXUP_ISA {
void encode_block_row(const BlockRow& row);
#ifdef __SSE2__
void run_integers(const IntegerRun& given);
#endif
}  // namespace TEXUP_ISA
#endif

}  // namespace texup
