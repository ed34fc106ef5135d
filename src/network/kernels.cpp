// Compiled once for each instruction set, with TEXUP_ISA as its name. No function with external linkage may be shared
// with other files, or the linker could hand them a copy that their CPU cannot run. So the build renames Eigen's
// namespace, and this file uses nothing from the standard library.
#include "network/kernels.hpp"

#include <Eigen/Core>

#include "network/patch.hpp"

namespace texup {
namespace {

using namespace Eigen::internal;
using Packet = packet_traits<float>::type;
constexpr int lanes = packet_traits<float>::size;

// A block of sums, the vectors that feed it and one weight fill the 16 registers of SSE and AVX2.
constexpr int block_rows = 4;
constexpr int block_vectors = lanes == 16 ? 4 : 3;
constexpr ptrdiff_t strip = lanes == 16 ? widest_strip : 48;

EIGEN_ALWAYS_INLINE Packet all(float value) { return pset1<Packet>(value); }
EIGEN_ALWAYS_INLINE Packet load(const float* from) { return ploadu<Packet>(from); }

// Zen 3 compares floats in its two multiply-add units, but integers in all four. The sign is the same either way.
EIGEN_ALWAYS_INLINE Packet rectified(Packet value) {
#if defined(EIGEN_VECTORIZE_AVX2) && !defined(EIGEN_VECTORIZE_AVX512)
    return _mm256_castsi256_ps(_mm256_max_epi32(_mm256_castps_si256(value), _mm256_setzero_si256()));
#else
    return pmax(value, all(0));
#endif
}

// A narrow layer is over in 250 cycles a block, where tests for what it does not have would show. `linear` is not
// clamped, and `none` and `add` are clamped at zero alone.
enum class Extras { linear, none, add, any };

// Limited by the multiply-add units: each load feeds two of them.
template <int Rows, int Vectors, Extras With>
EIGEN_ALWAYS_INLINE void multiply_block(const Product& p, ptrdiff_t row, ptrdiff_t column) {
    const ptrdiff_t corner = row * p.c_stride + column;
    Packet sums[Rows][Vectors];
    TEXUP_UNROLL for (ptrdiff_t r = 0; r < Rows; ++r) {
        TEXUP_UNROLL for (ptrdiff_t v = 0; v < Vectors; ++v) {
            sums[r][v] = all(With == Extras::any && p.bias ? p.bias[row + r] : 0);
            if (With == Extras::add || (With == Extras::any && p.add)) {
                const Packet addend = load(p.add + corner + r * p.c_stride + v * lanes);
                sums[r][v] = With == Extras::add ? addend : padd(sums[r][v], addend);
            }
        }
    }
    const float* a = p.a + row * p.a_row_step;
    const float* b = p.b + column;
#pragma GCC unroll 8
    for (int k = 0; k < p.depth; ++k, a += p.a_depth_step, b += p.b_stride) {
        Packet inputs[Vectors];
        TEXUP_UNROLL for (ptrdiff_t v = 0; v < Vectors; ++v) inputs[v] = load(b + v * lanes);
        TEXUP_UNROLL for (ptrdiff_t r = 0; r < Rows; ++r) {
            const Packet weight = all(a[r * p.a_row_step]);
            TEXUP_UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] = pmadd(weight, inputs[v], sums[r][v]);
        }
    }
    TEXUP_UNROLL for (ptrdiff_t r = 0; r < Rows; ++r) {
        TEXUP_UNROLL for (ptrdiff_t v = 0; v < Vectors; ++v) {
            const ptrdiff_t at = corner + r * p.c_stride + v * lanes;
            Packet value = With == Extras::linear ? sums[r][v]
                           : With == Extras::any  ? pmin(pmax(sums[r][v], all(p.low)), all(p.high))
                                                  : rectified(sums[r][v]);
            if (With == Extras::any && p.gate) {
                const Packet gate = load(p.gate + at);
                value = pand(value, pand(pcmp_lt(all(p.gate_low), gate), pcmp_lt(gate, all(p.gate_high))));
            }
            pstoreu(p.c + at, value);
        }
    }
}

template <int Vectors, Extras With>
void multiply_columns(const Product& product, int column) {
    const Product p = product;  // a copy, which the stores cannot alias
    for (; column + Vectors * lanes <= p.columns; column += Vectors * lanes) {
        int row = 0;
        // A deep layer's inputs do not fit L1. With AVX-512's 32 registers, each load from L2 can feed more sums.
        if constexpr (lanes == 16 && Vectors == block_vectors && With == Extras::any) {
            for (; p.depth >= 128 && row + 6 <= p.rows; row += 6) multiply_block<6, Vectors, With>(p, row, column);
        }
        for (; row + block_rows <= p.rows; row += block_rows) multiply_block<block_rows, Vectors, With>(p, row, column);
        for (; row < p.rows; ++row) multiply_block<1, Vectors, With>(p, row, column);
    }
    if constexpr (Vectors > 1) {
        if (column < p.columns) multiply_columns<Vectors - 1, With>(p, column);
    }
}

void multiply(const Product& p) {
    if (!p.bias && !p.gate && !p.add && p.low == -HUGE_VALF && p.high == HUGE_VALF)
        return multiply_columns<block_vectors, Extras::linear>(p, 0);
    if (p.bias || p.gate || p.low != 0 || p.high != HUGE_VALF)
        return multiply_columns<block_vectors, Extras::any>(p, 0);
    p.add ? multiply_columns<block_vectors, Extras::add>(p, 0) : multiply_columns<block_vectors, Extras::none>(p, 0);
}

template <int ARows, int BRows>
void outer_block(const OuterProduct& p, ptrdiff_t a_row, ptrdiff_t b_row) {
    Packet sums[ARows][BRows];
    TEXUP_UNROLL for (int i = 0; i < ARows * BRows; ++i) sums[i / BRows][i % BRows] = all(0);
    for (int column = 0; column < p.columns; column += lanes) {
        Packet b[BRows];
        TEXUP_UNROLL for (int j = 0; j < BRows; ++j) b[j] = load(p.b + (b_row + j) * p.columns + column);
        TEXUP_UNROLL for (int i = 0; i < ARows; ++i) {
            const Packet a = load(p.a + (a_row + i) * p.columns + column);
            TEXUP_UNROLL for (int j = 0; j < BRows; ++j) sums[i][j] = pmadd(a, b[j], sums[i][j]);
        }
    }
    TEXUP_UNROLL for (int i = 0; i < ARows; ++i) {
        TEXUP_UNROLL for (int j = 0; j < BRows; ++j) p.c[(a_row + i) * p.b_rows + b_row + j] += predux(sums[i][j]);
    }
}

template <int ARows>
void outer_rows(const OuterProduct& p, int a_row) {
    int b_row = 0;
    for (; b_row + block_vectors <= p.b_rows; b_row += block_vectors)
        outer_block<ARows, block_vectors>(p, a_row, b_row);
    for (; b_row < p.b_rows; ++b_row) outer_block<ARows, 1>(p, a_row, b_row);
}

void multiply_outer(const OuterProduct& p) {
    int a_row = 0;
    for (; a_row + block_rows <= p.a_rows; a_row += block_rows) outer_rows<block_rows>(p, a_row);
    for (; a_row < p.a_rows; ++a_row) outer_rows<1>(p, a_row);
}

// Lavin and Gray's matrices for the points 0, ±1, ±2 and infinity.
constexpr float input_matrix[6][6] = {{4, 0, -5, 0, 1, 0},  {0, -4, -4, 1, 1, 0}, {0, 4, -4, -1, 1, 0},
                                      {0, -2, -1, 2, 1, 0}, {0, 2, -1, -2, 1, 0}, {0, 4, 0, -5, 0, 1}};
constexpr float weight_matrix[6][3] = {{1.0F / 4, 0, 0},
                                       {-1.0F / 6, -1.0F / 6, -1.0F / 6},
                                       {-1.0F / 6, 1.0F / 6, -1.0F / 6},
                                       {1.0F / 24, 1.0F / 12, 1.0F / 6},
                                       {1.0F / 24, -1.0F / 12, 1.0F / 6},
                                       {0, 0, 1}};
constexpr float output_matrix[4][6] = {
    {1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}};

EIGEN_ALWAYS_INLINE float coefficient(Winograd kind, int row, int column) {
    switch (kind) {
        case Winograd::inputs: return input_matrix[row][column];
        case Winograd::weights: return weight_matrix[row][column];
        case Winograd::outputs: return output_matrix[row][column];
        case Winograd::output_slopes: return output_matrix[column][row];
        default: return weight_matrix[column][row];
    }
}

// Unrolled, the tests on the coefficients fold away.
template <Winograd Kind, int From>
EIGEN_ALWAYS_INLINE Packet combined(int row, const Packet (&values)[From]) {
    Packet sum = all(0);
    bool started = false;
    TEXUP_UNROLL for (int i = From - 1; i >= 0; --i) {
        const float factor = coefficient(Kind, row, i);
        if (factor == 0) continue;
        sum = !started       ? (factor == 1 ? values[i] : pmul(all(factor), values[i]))
              : factor == 1  ? padd(sum, values[i])
              : factor == -1 ? psub(sum, values[i])
                             : pmadd(all(factor), values[i], sum);
        started = true;
    }
    return sum;
}

template <Winograd Kind, int From, int To>
void transform_as(const Transform& transform) {
    const Transform t = transform;
    const Cells from = t.from_cells, to = t.to_cells;
    const Packet least = all(t.rectify ? 0 : -HUGE_VALF);
    for (int channel = 0; channel < t.channels; channel += lanes) {
        Packet across[To][From], values[From];
        TEXUP_UNROLL for (int y = 0; y < From; ++y) {
            const float* row = t.from + channel + from.rows[y];
            TEXUP_UNROLL for (int x = 0; x < From; ++x) {
                values[x] = load(row + from.columns[x]);
                if (Kind != Winograd::outputs) values[x] = pmax(values[x], least);
            }
            TEXUP_UNROLL for (int x = 0; x < To; ++x) across[x][y] = combined<Kind>(x, values);
        }
        TEXUP_UNROLL for (int x = 0; x < To; ++x) {
            TEXUP_UNROLL for (int y = 0; y < To; ++y) {
                const ptrdiff_t at = channel + to.columns[x] + to.rows[y];
                Packet value = combined<Kind>(y, across[x]);
                if (Kind == Winograd::outputs && t.gate) value = pand(value, pcmp_lt(all(0), load(t.gate + at)));
                if (Kind == Winograd::outputs && t.add) value = padd(value, load(t.add + at));
                pstoreu(t.to + at, value);
            }
        }
    }
}

void transform(const Transform& t) {
    switch (t.kind) {
        case Winograd::inputs: return transform_as<Winograd::inputs, 6, 6>(t);
        case Winograd::weights: return transform_as<Winograd::weights, 3, 6>(t);
        case Winograd::outputs: return transform_as<Winograd::outputs, 6, 4>(t);
        case Winograd::output_slopes: return transform_as<Winograd::output_slopes, 4, 6>(t);
        case Winograd::weight_slopes: return transform_as<Winograd::weight_slopes, 6, 3>(t);
    }
}

// A packet with the operators that patch.hpp uses.
struct Vector {
    Packet packet;

    Vector() = default;
    Vector(Packet value) : packet(value) {}
    Vector(float value) : packet(all(value)) {}

    friend Vector operator+(Vector a, Vector b) { return padd(a.packet, b.packet); }
    friend Vector operator-(Vector a, Vector b) { return psub(a.packet, b.packet); }
    friend Vector operator*(Vector a, Vector b) { return pmul(a.packet, b.packet); }
    friend Vector operator/(Vector a, Vector b) { return pdiv(a.packet, b.packet); }
    friend Vector lesser(Vector a, Vector b) { return pmin(a.packet, b.packet); }
    friend Vector greater(Vector a, Vector b) { return pmax(a.packet, b.packet); }
    friend Vector magnitude(Vector a) { return pabs(a.packet); }
};

// A vector of patches. There are too few registers to hold them, so a texel is loaded wherever it is needed.
template <int Side>
struct Window {
    using Value = Vector;
    const float* rows[Side];

    EIGEN_ALWAYS_INLINE Window(const float* const* taps, ptrdiff_t column) {
        TEXUP_UNROLL for (ptrdiff_t y = 0; y < Side; ++y) rows[y] = taps[y] + column + Side / 2;
    }
    EIGEN_ALWAYS_INLINE Vector operator()(int x, int y) const { return load(rows[y + Side / 2] + x); }
};

EIGEN_ALWAYS_INLINE void store_bounds(const Patches& p, int index, Vector base, const patch::Bounds<Vector>& bounds) {
    pstoreu(p.base + index, base.packet);
    pstoreu(p.low + index, bounds.low.packet);
    pstoreu(p.high + index, bounds.high.packet);
}

template <int Side>
EIGEN_ALWAYS_INLINE void prepare_deep(const Patches& p, const Window<Side>& at, int column) {
    const auto hints = [&](int index) -> Vector { return load(p.hints[index] + column); };
    const Vector contrast = patch::spread<5>(at), reach = patch::deep_reach(at, hints);
    for (ptrdiff_t i = 0; p.hint_features && i < hint::count; ++i) {
        const int index = static_cast<int>(i);
        pstoreu(p.hint_features + i * p.columns + column, (hints(index) * patch::hint_gain(index, contrast)).packet);
    }
    for (int y = 0, scale = p.shape.scale; y < scale; ++y) {
        for (int x = 0; x < scale; ++x) {
            const Vector base = patch::bilinear_value(at, patch::offset_of(x, scale), patch::offset_of(y, scale));
            store_bounds(p, (y * scale + x) * p.columns + column, base, {base - reach, base + reach});
        }
    }
}

template <int Side>
EIGEN_ALWAYS_INLINE void lay_out(const Patches& p, int window, bool centred) {
    // In a loop of their own, or each vector's stores would wait for its sum. The base is not yet in use.
    for (int column = 0; column < p.columns; column += lanes) {
        const Window<Side> at(p.taps, column);
        const Vector mean = !centred         ? 0.0F
                            : window == Side ? patch::window_mean(at, Side)
                                             : patch::window_mean(at, window);
        pstoreu(p.base + column, mean.packet);
    }
    for (ptrdiff_t y = 0, margin = (Side - window) / 2; y < window; ++y) {
        const float* row = p.taps[margin + y] + margin;
        float* features = p.features + y * window * p.columns;
        for (ptrdiff_t column = 0; column < p.columns; column += lanes) {
            const Packet mean = load(p.base + column);
            for (ptrdiff_t x = 0; x < window; ++x)
                pstoreu(features + x * p.columns + column, psub(load(row + column + x), mean));
        }
    }
}

// Limited by the two units that compare. `Usual` is the shipped models' window and base, which then need no tests.
template <int Side, Form As, bool Usual = false>
void prepare_as(const Patches& patches) {
    constexpr bool centred = As != Form::paper;
    const Patches p = patches;
    const Base base_kind = Usual ? Base::bilinear : p.shape.base;
    if (p.features) lay_out<Side>(p, Usual ? Side : p.shape.window, centred);
    for (int column = 0; column < p.columns; column += lanes) {
        const Window<Side> at(p.taps, column);
        if constexpr (As == Form::deep) {
            prepare_deep(p, at, column);
            continue;
        }
        const patch::Limiter limiter(at);
        Vector bases[4];
        patch::Bounds<Vector> bounds[4];
        TEXUP_UNROLL for (int corner = 0; corner < 4; ++corner) {
            const int x = corner % 2 * 2 - 1, y = corner / 2 * 2 - 1;
            bases[corner] = patch::base_value(at, base_kind, x, y);
            bounds[corner] =
                centred ? limiter.bounds(at, bases[corner], x, y) : patch::Bounds<Vector>{-HUGE_VALF, HUGE_VALF};
        }
        // Afterwards, because a store might change the texels for all that the compiler knows.
        TEXUP_UNROLL for (int corner = 0; corner < 4; ++corner)
            store_bounds(p, corner * p.columns + column, bases[corner], bounds[corner]);
    }
}

template <int Side>
void prepare_side(const Patches& p) {
    if constexpr (Side < max_window) {
        if (p.side > Side) return prepare_side<Side + 2>(p);
    }
    switch (p.shape.form) {
        case Form::paper: return prepare_as<Side, Form::paper>(p);
        case Form::centred:
            if (Side == 5 && is_usual(p.shape)) return prepare_as<5, Form::centred, true>(p);
            return prepare_as<Side, Form::centred>(p);
        case Form::deep: return prepare_as<Side, Form::deep>(p);
    }
}

// A vector of a strip's 5×5 windows, less their means.
struct Centred {
    const float* features;

    EIGEN_ALWAYS_INLINE Vector operator()(int x, int y) const { return load(features + (5 * y + x + 12) * strip); }
};

// In short loops, so that the processor can work on several vectors at once.
void follow(const Following& following) {
    const Following f = following;
    Vector squares[strip / lanes];
    for (ptrdiff_t column = 0; column < strip; column += lanes)
        squares[column / lanes] =
            patch::covariance(Window<5>(f.leading_taps, column), Centred{f.leading_features + column});
    for (const Following::Channel& channel : f.channels) {
        patch::Follower<Vector> followers[strip / lanes];
        for (ptrdiff_t column = 0; column < strip; column += lanes)
            followers[column / lanes] = {Window<5>(channel.taps, column), Centred{f.leading_features + column},
                                         squares[column / lanes]};
        for (ptrdiff_t column = 0; column < strip; column += lanes) {
            const patch::Follower<Vector>& follower = followers[column / lanes];
            const Window<5> own(channel.taps, column), leading(f.leading_taps, column);
            Vector results[4];
            TEXUP_UNROLL for (int corner = 0; corner < 4; ++corner) results[corner] =
                follower.value(own, leading, corner % 2 * 2 - 1, corner / 2 * 2 - 1,
                               load(f.leading_results + corner * strip + column));
            pstoreu(channel.means + column, follower.mean().packet);
            pstoreu(channel.own_shares + column, follower.own_share().packet);
            TEXUP_UNROLL for (ptrdiff_t corner = 0, at = column; corner < 4; ++corner, at += strip)
                pstoreu(channel.results + at,
                        lesser(greater(results[corner], load(channel.low + at)), load(channel.high + at)).packet);
        }
    }
}

void finish(float* values, const float* base, const float* low, const float* high, size_t count) {
    for (size_t i = 0; i < count; i += lanes)
        pstoreu(values + i, pmin(load(high + i), pmax(load(low + i), padd(load(values + i), load(base + i)))));
}

}  // namespace

namespace TEXUP_ISA {
#ifndef __SSE2__
constexpr auto run_integers = nullptr;
#endif

extern const Kernels kernels{EIGEN_MAKESTRING(TEXUP_ISA),
                             strip,
                             multiply,
                             multiply_outer,
                             transform,
                             prepare_side<5>,
                             follow,
                             finish,
                             run_integers,
                             encode_block_row,
                             temporal::TEXUP_ISA::kernels};
}  // namespace TEXUP_ISA

}  // namespace texup
