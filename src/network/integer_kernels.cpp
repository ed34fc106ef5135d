// A centred model's layers in 16-bit integers, which x86 multiplies twice as fast as floats. See kernels.cpp.
#ifdef __SSE2__
#include <immintrin.h>

#include <cstring>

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

TEXUP_PATCH Ints paired(Ints first, Ints second, int shift) {
    return (first >> shift & 0xffff) | (second << (16 - shift) & ~0xffff);
}

TEXUP_PATCH void multiply_block(const IntegerLayer& layer, int row, const Pairs& inputs,
                                Ints (&sums)[block_rows][block_vectors]) {
    TEXUP_UNROLL for (int i = 0; i < block_rows * block_vectors; ++i) sums[i / block_vectors][i % block_vectors] =
        Ints{} + (1 << layer.shift) / 2;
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
            auto pair = Shorts(paired(sums[r][v], sums[r + 1][v], layer.shift));
            if (Skip) pair += Shorts(output);
            output = Ints(pair > 0 ? pair : Shorts{});
        }
    }
}

// Returns the patches' own lengths.
Floats quantise(const IntegerRun& run, int column, int vector, Pairs& pairs) {
    const auto feature = [&](ptrdiff_t i) {
        Floats values;
        std::memcpy(&values, run.features + i * run.columns + column, sizeof(values));
        return values;
    };
    Floats even = every(1e-20F), odd{};
    for (int i = 1; i < run.feature_count; i += 2)
        even += feature(i - 1) * feature(i - 1), odd += feature(i) * feature(i);
    const Floats last = feature(run.feature_count - 1);  // a window has an odd count
    Floats length = even + odd + last * last;
    for (int lane = 0; lane < lane_count; ++lane) length[lane] = __builtin_sqrtf(length[lane]);
    const Floats gain = run.length / length;
    // Adding 1.5 × 2²³ leaves the nearest integer in the low bits.
    const auto whole = [&](Floats value) { return Ints(value * gain + 12582912.0F); };
    for (int i = 1; i < run.feature_count; i += 2)
        pairs[i / 2][vector] = (whole(feature(i - 1)) & 0xffff) | whole(feature(i)) << 16;
    pairs[run.feature_count / 2][vector] = whole(last) & 0xffff;
    return length;
}

}  // namespace

void run_integers(const IntegerRun& run) {
    for (int column = 0; column < run.columns; column += block_columns) {
        Pairs maps[2];
        Floats lengths[block_vectors];
        for (int v = 0; v < block_vectors; ++v) lengths[v] = quantise(run, column + v * lane_count, v, maps[0]);
        const int last = run.layer_count - 1;
        for (int i = 0; i < last; ++i)
            (run.layers[i].has_skip ? run_hidden<true> : run_hidden<false>)(run.layers[i], maps[i % 2],
                                                                            maps[1 - i % 2]);
        Ints sums[block_rows][block_vectors];
        multiply_block(run.layers[last], 0, maps[last % 2], sums);
        for (ptrdiff_t i = 0; i < ptrdiff_t{block_rows} * block_vectors; ++i) {
            const ptrdiff_t r = i / block_vectors, v = i % block_vectors;
            const Floats change =
                to_floats(sums[r][v] - (1 << run.layers[last].shift) / 2) * (lengths[v] * run.gains[r]);
            std::memcpy(run.changes + r * run.columns + column + v * lane_count, &change, sizeof(change));
        }
    }
}

}  // namespace texup::TEXUP_ISA
#endif
