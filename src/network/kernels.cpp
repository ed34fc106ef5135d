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

// A narrow layer is over in 250 cycles a block, where tests for what it does not have would show. All but `any` are
// clamped at zero alone.
enum class Extras { none, add, any };

// Limited by the multiply-add units: each load feeds two of them.
template <int Rows, int Vectors, Extras With>
EIGEN_ALWAYS_INLINE void multiply_block(const Product& p, ptrdiff_t row, ptrdiff_t column) {
    const ptrdiff_t corner = row * p.c_stride + column;
    Packet sums[Rows][Vectors];
    TEXUP_UNROLL for (ptrdiff_t r = 0; r < Rows; ++r) {
        TEXUP_UNROLL for (ptrdiff_t v = 0; v < Vectors; ++v) {
            sums[r][v] = all(With == Extras::any && p.bias ? p.bias[row + r] : 0);
            if (With != Extras::none && (With == Extras::add || p.add)) {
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
            Packet value =
                With == Extras::any ? pmin(pmax(sums[r][v], all(p.low)), all(p.high)) : rectified(sums[r][v]);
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

// A packet with the operators that patch.hpp uses.
struct Vector {
    Packet packet;

    Vector() = default;
    Vector(Packet value) : packet(value) {}
    Vector(float value) : packet(all(value)) {}

    friend Vector operator+(Vector a, Vector b) { return padd(a.packet, b.packet); }
    friend Vector operator-(Vector a, Vector b) { return psub(a.packet, b.packet); }
    friend Vector operator*(Vector a, Vector b) { return pmul(a.packet, b.packet); }
    friend Vector lesser(Vector a, Vector b) { return pmin(a.packet, b.packet); }
    friend Vector greater(Vector a, Vector b) { return pmax(a.packet, b.packet); }
    friend Vector magnitude(Vector a) { return pabs(a.packet); }
};

// A vector of patches, loaded once: the stores that follow could alias the planes.
template <int Side>
struct Window {
    using Value = Vector;
    Vector texels[Side][Side];

    EIGEN_ALWAYS_INLINE Window(const Patches& p, int column) {
        TEXUP_UNROLL for (int i = 0; i < Side * Side; ++i) texels[i / Side][i % Side] = load(p.taps[i] + column);
    }
    EIGEN_ALWAYS_INLINE Vector operator()(int x, int y) const { return texels[y + Side / 2][x + Side / 2]; }
};

// Limited by the two units that add and compare.
template <int Side, bool Centred>
void prepare_as(const Patches& patches) {
    const Patches p = patches;
    const int window = p.shape.window;
    for (int column = 0; column < p.columns; column += lanes) {
        const Window<Side> at(p, column);
        const Vector mean = !Centred         ? 0.0F
                            : window == Side ? patch::window_mean(at, Side)
                                             : patch::window_mean(at, window);
        float* feature = p.features + column;
        TEXUP_UNROLL for (int i = 0; i < Side * Side; ++i) {
            const int x = i % Side - Side / 2, y = i / Side - Side / 2;
            if (2 * x > window || -2 * x > window || 2 * y > window || -2 * y > window) continue;
            pstoreu(feature, (at(x, y) - mean).packet);
            feature += p.columns;
        }
        const patch::Limiter limiter(at);
        TEXUP_UNROLL for (int corner = 0; corner < 4; ++corner) {
            const int x = corner % 2 * 2 - 1, y = corner / 2 * 2 - 1, index = corner * p.columns + column;
            const Vector base = patch::base_value(at, p.shape.base, x, y);
            const patch::Bounds<Vector> bounds =
                Centred ? limiter.bounds(at, base, x, y) : patch::Bounds<Vector>{-HUGE_VALF, HUGE_VALF};
            pstoreu(p.base + index, base.packet);
            pstoreu(p.low + index, bounds.low.packet);
            pstoreu(p.high + index, bounds.high.packet);
        }
    }
}

template <int Side>
void prepare_side(const Patches& p) {
    if constexpr (Side < max_window) {
        if (p.side > Side) return prepare_side<Side + 2>(p);
    }
    p.shape.form == Form::centred ? prepare_as<Side, true>(p) : prepare_as<Side, false>(p);
}

void finish(float* values, const float* base, const float* low, const float* high, size_t count) {
    for (size_t i = 0; i < count; i += lanes)
        pstoreu(values + i, pmin(load(high + i), pmax(load(low + i), padd(load(values + i), load(base + i)))));
}

}  // namespace

namespace TEXUP_ISA {
extern const Kernels kernels{
    EIGEN_MAKESTRING(TEXUP_ISA), lanes == 16 ? 64 : 48, multiply, multiply_outer, prepare_side<5>, finish};
}

}  // namespace texup
