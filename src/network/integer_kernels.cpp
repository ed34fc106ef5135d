// A small network's layers in 16-bit integers, which x86 multiplies twice as fast as floats. See kernels.cpp.
#ifdef __SSE2__
#include <immintrin.h>

#include <utility>

#include "network/kernels.hpp"
#include "network/lanes.hpp"
#include "network/patch.hpp"

namespace texup::TEXUP_ISA {
namespace {

using Shorts = short __attribute__((vector_size(4 * lane_count)));

// A block of sums, the vectors that feed it, one weight and one product fill the registers.
constexpr int block_rows = 4, block_vectors = lane_count == 16 ? 4 : 2, block_columns = block_vectors * lane_count;
using Pairs = Ints[most_integer_features / 2][block_vectors];

// NOLINTBEGIN(portability-simd-intrinsics): no portable form multiplies pairs.
// The sum, plus each lane's two products.
TEXUP_PATCH Ints multiply_add(Ints sum, Ints a, Ints b) {
#if defined(__AVX512VNNI__)
    return Ints(_mm512_dpwssd_epi32(__m512i(sum), __m512i(a), __m512i(b)));
#else
#if defined(__AVX2__)
    sum += Ints(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#else
    sum += Ints(_mm_madd_epi16(__m128i(a), __m128i(b)));
#endif
    asm("" : "+x"(sum));  // or the compiler regroups the additions, and runs out of registers
    return sum;
#endif
}
// NOLINTEND(portability-simd-intrinsics)

// The low halves of `first`'s lanes, and the high halves of `second`'s.
template <int... Half>
TEXUP_PATCH Shorts halves(Ints first, Ints second, std::integer_sequence<int, Half...>) {
    return __builtin_shufflevector(Shorts(first), Shorts(second), (Half + Half % 2 * 2 * lane_count)...);
}

// Bits `shift` and up of each.
TEXUP_PATCH Shorts paired(Ints first, Ints second, int shift) {
    return halves(first >> shift, second << (16 - shift), std::make_integer_sequence<int, 2 * lane_count>{});
}

TEXUP_PATCH void multiply_block(const IntegerLayer& layer, int row, const Pairs& inputs,
                                Ints (&sums)[block_rows][block_vectors]) {
    TEXUP_UNROLL for (int i = 0; i < block_rows * block_vectors; ++i) sums[i / block_vectors][i % block_vectors] =
        Ints{} + layer.starts[row + i / block_vectors];
    const int* weights = layer.weights + row;
#pragma GCC unroll 4
    for (int k = 0; k < layer.input_pairs; ++k, weights += layer.outputs) {
        TEXUP_UNROLL for (int r = 0; r < block_rows; ++r) {
            const Ints weight = Ints{} + weights[r];
            TEXUP_UNROLL for (int v = 0; v < block_vectors; ++v) sums[r][v] =
                multiply_add(sums[r][v], weight, inputs[k][v]);
        }
    }
}

// `outputs` still holds the input of the layer before, which a skip adds to.
template <bool Skip>
void run_hidden(const IntegerLayer layer, const Pairs& inputs, Pairs& outputs) {
    for (int row = 0; row < layer.outputs; row += block_rows) {
        Ints sums[block_rows][block_vectors];
        multiply_block(layer, row, inputs, sums);
        TEXUP_UNROLL for (int i = 0; i < 2 * block_vectors; ++i) {
            const int r = i / block_vectors * 2, v = i % block_vectors;
            Ints& output = outputs[(row + r) / 2][v];
            Shorts pair = paired(sums[r][v], sums[r + 1][v], layer.shift);
            if (Skip) pair += Shorts(output);
            output = Ints(pair > 0 ? pair : Shorts{});
        }
    }
}

TEXUP_PATCH Floats feature(const IntegerRun& run, ptrdiff_t row, int column, int vector) {
    return load(run.features + row * run.columns + column + vector * lane_count);
}

// The vectors go side by side, as each sum waits for the one before.
TEXUP_PATCH void measure(const IntegerRun& run, int column, Floats (&lengths)[block_vectors]) {
    const int last = run.feature_count - 1;  // a window has an odd count
    Floats sums[block_vectors][2];
    const auto squared = [&](int row, int v) { return feature(run, row, column, v) * feature(run, row, column, v); };
    TEXUP_UNROLL for (int v = 0; v < block_vectors; ++v) sums[v][0] = every(1e-20F), sums[v][1] = squared(last, v);
    for (int i = 0; i < last; i += 2) {
        TEXUP_UNROLL for (int k = 0; k < 2 * block_vectors; ++k) sums[k / 2][k % 2] += squared(i + k % 2, k / 2);
    }
    TEXUP_UNROLL for (int v = 0; v < block_vectors; ++v) lengths[v] = root(sums[v][0] + sums[v][1]);
}

TEXUP_PATCH void quantise(const IntegerRun& run, int column, const Floats (&lengths)[block_vectors], Pairs& pairs) {
    Floats gains[block_vectors];
    TEXUP_UNROLL for (int v = 0; v < block_vectors; ++v) gains[v] = integer_one / lengths[v];
    // Adding 1.5 × 2²³ leaves the nearest integer in the low bits.
    const auto whole = [&](int row, int v) { return Ints(feature(run, row, column, v) * gains[v] + 12582912.0F); };
    int i = 0;
    for (; i + 1 < run.feature_count; i += 2) {
        TEXUP_UNROLL for (int v = 0; v < block_vectors; ++v) pairs[i / 2][v] =
            Ints(paired(whole(i, v), whole(i + 1, v), 0));
    }
    for (int v = 0; v < block_vectors && i < run.feature_count; ++v) pairs[i / 2][v] = whole(i, v) & 0xffff;
}

}  // namespace

void run_integers(const IntegerRun& given) {
    const IntegerRun run = given;  // a copy, which the stores cannot alias
    for (int column = 0; column < run.columns; column += block_columns) {
        Pairs maps[2];
        Floats lengths[block_vectors];
        for (Floats& length : lengths) length = every(1);
        if (run.normalises) measure(run, column, lengths);
        quantise(run, column, lengths, maps[0]);
        const int last = run.layer_count - 1;
        for (int i = 0; i < last; ++i)
            (run.layers[i].has_skip ? run_hidden<true> : run_hidden<false>)(run.layers[i], maps[i % 2],
                                                                            maps[1 - i % 2]);
        for (int row = 0; row < run.layers[last].outputs; row += block_rows) {
            Ints sums[block_rows][block_vectors];
            multiply_block(run.layers[last], row, maps[last % 2], sums);
            TEXUP_UNROLL for (ptrdiff_t i = 0; i < ptrdiff_t{block_rows} * block_vectors; ++i) {
                const ptrdiff_t r = i / block_vectors, v = i % block_vectors;
                store(to_floats(sums[r][v]) * (lengths[v] * run.gains[row + r]),
                      run.outputs + (row + r) * run.columns + column + v * lane_count);
            }
        }
    }
}

}  // namespace texup::TEXUP_ISA
#endif
