// Compiled once for each instruction set, with TEXUP_ISA as its name. No function with external linkage may be shared
// with other files, or the linker could hand them a copy that their CPU cannot run. So the build renames Eigen's
// namespace, and this file uses nothing from the standard library.
#include "network/kernels.hpp"

#include <Eigen/Core>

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

#define TEXUP_UNROLL _Pragma("GCC unroll 16")

// A narrow layer is over in 250 cycles a block, where tests for what it does not have would show.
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
            Packet value = pmin(pmax(sums[r][v], all(p.low)), all(p.high));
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
        for (; row + block_rows <= p.rows; row += block_rows) multiply_block<block_rows, Vectors, With>(p, row, column);
        for (; row < p.rows; ++row) multiply_block<1, Vectors, With>(p, row, column);
    }
    if constexpr (Vectors > 1) {
        if (column < p.columns) multiply_columns<Vectors - 1, With>(p, column);
    }
}

void multiply(const Product& p) {
    if (p.bias || p.gate) return multiply_columns<block_vectors, Extras::any>(p, 0);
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

// A vector of patches, addressed from their middle texel.
struct Window {
    const float* const* middle;
    ptrdiff_t side, column;

    EIGEN_ALWAYS_INLINE Packet operator()(int x, int y) const { return load(middle[y * side + x] + column); }
};

// The value a quarter of a texel from at(0), towards at(direction).
template <class At>
EIGEN_ALWAYS_INLINE Packet interpolate(Base base, int direction, At at) {
    const Packet middle = at(0);
    const auto towards = [&](int step) { return psub(at(step * direction), middle); };
    if (base == Base::bilinear) return pmadd(all(0.25F), towards(1), middle);
    const Packet sum = pmadd(all(29.0F / 128), towards(1), middle);
    return pmadd(all(-9.0F / 128), towards(-1), pmadd(all(-3.0F / 128), towards(2), sum));
}

// The three highest and the three lowest of the values added.
struct Extremes {
    Packet top[3], bottom[3];
    int count = 0;

    EIGEN_ALWAYS_INLINE void add(Packet value) {
        Packet up = value, down = value;
        TEXUP_UNROLL for (int rank = 0; rank < 3; ++rank) {
            if (rank > count) break;
            const Packet high = rank < count ? top[rank] : up, low = rank < count ? bottom[rank] : down;
            top[rank] = pmax(high, up);
            bottom[rank] = pmin(low, down);
            up = pmin(high, up);
            down = pmax(low, down);
        }
        ++count;
    }

    // A result may pass an extreme only as far as that stands out from the third in rank. So grain keeps its peaks,
    // and a flat area beside an edge gets no halo.
    EIGEN_ALWAYS_INLINE Packet ceiling() const { return pmadd(all(2), psub(top[0], top[2]), top[0]); }
    EIGEN_ALWAYS_INLINE Packet floor() const { return pmadd(all(2), psub(bottom[0], bottom[2]), bottom[0]); }
};

struct Limits {
    Packet low, high, reach;
};

EIGEN_ALWAYS_INLINE Limits limits(const Window& at) {
    Extremes extremes;
    TEXUP_UNROLL for (int i = 0; i < 9; ++i) extremes.add(at(i % 3 - 1, i / 3 - 1));
    const Packet low = extremes.floor(), high = extremes.ceiling();
    // Across a soft diagonal edge, the 3×3 holds only one texel of each flat area.
    TEXUP_UNROLL for (int i = 0; i < 9; ++i) {
        if (i != 4) extremes.add(at(i % 3 * 2 - 2, i / 3 * 2 - 2));
    }
    // A result may leave the base only as far as the window bends by more than 16-bit rounding, so ramps stay exact.
    const auto change = [](Packet a, Packet b, Packet c, Packet d) { return pabs(psub(psub(a, b), psub(c, d))); };
    Packet bend = change(at(1, 1), at(-1, 1), at(1, -1), at(-1, -1));
    TEXUP_UNROLL for (int i = -1; i <= 1; ++i) {
        bend = padd(bend, change(at(i + 1, 0), at(i, 0), at(i, 0), at(i - 1, 0)));
        bend = padd(bend, change(at(0, i + 1), at(0, i), at(0, i), at(0, i - 1)));
    }
    return {pmax(low, extremes.floor()), pmin(high, extremes.ceiling()),
            pmax(all(0), pmadd(all(0.5F), bend, all(-0x1p-14F)))};
}

// Nor may it leave the base by more than twice the range of the four texels round it, so no ripple enters a flat area.
EIGEN_ALWAYS_INLINE Packet local_reach(const Window& at, int x, int y) {
    const Packet high = pmax(pmax(at(0, 0), at(x, 0)), pmax(at(0, y), at(x, y)));
    return pmul(all(2), psub(high, pmin(pmin(at(0, 0), at(x, 0)), pmin(at(0, y), at(x, y)))));
}

// A `Side` of 0 takes the window from the shape.
template <int Side>
EIGEN_ALWAYS_INLINE void store_features(const Patches& p, const Window& at) {
    const int reach = (Side > 0 ? Side : p.shape.window) / 2;
    Packet mean = all(0);
    if (p.shape.form == Form::centred) {
        for (int y = -reach; y <= reach; ++y) {
            Packet sum = all(0);
            for (int x = -reach; x <= reach; ++x) sum = padd(sum, at(x, y));
            mean = padd(mean, sum);
        }
        mean = pmul(mean, all(1.0F / static_cast<float>(p.shape.window * p.shape.window)));
    }
    float* feature = p.features + at.column;
    for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x, feature += p.columns) pstoreu(feature, psub(at(x, y), mean));
    }
}

template <int Side>
void prepare_as(const Patches& patches) {
    const Patches p = patches;
    const bool limited = p.shape.form == Form::centred;
    for (int column = 0; column < p.columns; column += lanes) {
        const Window at{p.taps + p.side * p.side / 2, Side > 0 ? Side : p.side, column};
        store_features<Side>(p, at);
        const Limits limit = limited ? limits(at) : Limits{all(-HUGE_VALF), all(HUGE_VALF), all(HUGE_VALF)};
        TEXUP_UNROLL for (int corner = 0; corner < 4; ++corner) {
            const auto in_row = [&](int y) {
                return interpolate(p.shape.base, corner % 2 * 2 - 1, [&](int x) { return at(x, y); });
            };
            const Packet base =
                p.shape.base == Base::none ? all(0) : interpolate(p.shape.base, corner / 2 * 2 - 1, in_row);
            const Packet reach =
                limited ? pmin(limit.reach, local_reach(at, corner % 2 * 2 - 1, corner / 2 * 2 - 1)) : limit.reach;
            const int index = corner * p.columns + column;
            pstoreu(p.base + index, base);
            pstoreu(p.low + index, pmax(limit.low, psub(base, reach)));
            pstoreu(p.high + index, pmin(limit.high, padd(base, reach)));
        }
    }
}

void prepare(const Patches& p) { p.shape.window == 5 ? prepare_as<5>(p) : prepare_as<0>(p); }

}  // namespace

namespace TEXUP_ISA {
extern const Kernels kernels{EIGEN_MAKESTRING(TEXUP_ISA), lanes == 16 ? 64 : 48, multiply, multiply_outer, prepare};
}

}  // namespace texup
