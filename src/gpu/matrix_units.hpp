#pragma once

#include <cuda_fp16.h>

#include "gpu/kernel.hpp"

// NVIDIA's matrix units, with fp16 features and fp32 sums. A warp of 32 threads holds each operand of a product between
// them, as the PTX manual lays out mma.m16n8k16: lane 4 r + q has rows r and r + 8, and four of the 16 features.
namespace texup::gpu::matrix {

constexpr int warp = 32, group = 16;  // features in a group

// A lane's four features of one group. A map holds the first group of every texel, then the second, and so on.
struct alignas(8) Quarter {
    __half2 low, high;
};

// A lane's part of the weights from one group to another. Its first 8 outputs are the low halves of their Quarters.
struct alignas(16) Weights {
    Quarter to_low, to_high;
};

// A warp's 16 texels by one group: for rows r and r + 8, each of the Quarter's halves.
struct Sums {
    float2 low[2], high[2];
};

constexpr int groups_of(int features) { return (features + group - 1) / group; }

// Appends the layer's Weights by tap, input group, output group and lane, and then its biases as floats.
inline PackedLayer pack(const Model& model, const Layer& layer, std::vector<Four>& packed) {
    const int taps = layer.window * layer.window, from = groups_of(layer.features()), to = groups_of(layer.outputs);
    const int offset = static_cast<int>(packed.size()), count = taps * from * to * warp;
    packed.resize(offset + count + to * group / 4);
    auto* halves = reinterpret_cast<__half*>(&packed[offset]);
    for (int o = 0; o < layer.outputs; ++o) {
        for (int k = 0; k < layer.inputs; ++k) {
            const int tap = k / layer.features(), i = k % layer.features();
            const int lane = (o % group / 4 * 2 + o % 2) * 4 + i % group / 4;
            halves[(((tap * from + i / group) * to + o / group) * warp + lane) * 8 + o / 2 % 2 * 4 + i % 4] =
                model.weights[layer.offset + o * layer.inputs + k];
        }
        if (layer.has_bias) packed[offset + count + o / 4].at[o % 4] = model.weights[layer.bias_offset() + o];
    }
    return {from, layer.outputs, to, layer.window, offset, layer.has_skip, layer.residual, layer.low, layer.high};
}

__device__ inline unsigned bits(__half2 pair) { return reinterpret_cast<const unsigned&>(pair); }

__device__ inline void multiply(const Quarter (&x)[2], Quarter w, float2 (&sums)[2]) {
#define TEXUP_SUMS "+f"(sums[0].x), "+f"(sums[0].y), "+f"(sums[1].x), "+f"(sums[1].y)
#define TEXUP_OPERANDS                                                                                      \
    "r"(bits(x[0].low)), "r"(bits(x[1].low)), "r"(bits(x[0].high)), "r"(bits(x[1].high)), "r"(bits(w.low)), \
        "r"(bits(w.high))
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : TEXUP_SUMS
        : TEXUP_OPERANDS);
#else
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, {%0,%1,%2,%3};"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, {%0,%1,%2,%3};"
        : TEXUP_SUMS
        : TEXUP_OPERANDS);
#endif
}

__global__ void __launch_bounds__(block_threads) describe(const Job job, int groups, Quarter* map) {
    const int index = blockIdx.x * block_threads + threadIdx.x;
    if (index >= job.width * job.height) return;
    general::Features features(job, index);
    for (int g = 0; g < groups; ++g) {
        alignas(16) __half values[group];
        TEXUP_UNROLL for (__half& value : values) value = features.next();
        auto* place = reinterpret_cast<uint4*>(map + 4 * (g * general::count_of(job) + index));
        TEXUP_UNROLL for (int i = 0; i < 2; ++i) place[i] = reinterpret_cast<const uint4*>(values)[i];
    }
}

constexpr int strips = 4;  // of 16 texels, for each warp
constexpr int warp_texels = 16 * strips, block_warps = block_threads / warp;

// Each warp makes `Groups` groups of a piece of a row. The warps of a block take other groups of the same piece, or
// else the rows below, so that they find their inputs in the cache. A window that leaves the map reads the spare room
// round it. The last layer gives planes of floats, as `finish` takes them.
template <int Groups, int Side>
__global__ void __launch_bounds__(block_threads, 3)
    run_layer(const Job job, const PackedLayer layer, const Quarter* __restrict__ inputs, Quarter* outputs,
              float* planes) {
    const int lane = threadIdx.x % warp, parts = layer.columns / Groups,
              task = blockIdx.y * block_warps + threadIdx.x / warp;
    const int y = task / parts, first_group = task % parts * Groups, count = job.width * job.height;
    const int first = y * job.width + blockIdx.x * warp_texels, row_end = (y + 1) * job.width;
    if (y >= job.height) return;
    const ptrdiff_t own = ptrdiff_t{4} * first + lane, next_group = ptrdiff_t{4} * count;
    const auto* weights = reinterpret_cast<const Weights*>(job.weights + layer.offset) + first_group * warp + lane;
    const __half2 least = __float2half2_rn(layer.residual ? 0 : -INFINITY);
    Sums sums[strips][Groups] = {};
    constexpr int at_once = Side == 1 ? 2 : 1;
    _Pragma("unroll at_once") for (int g = 0; g < layer.rows; ++g) {
        TEXUP_UNROLL for (int tap = 0; tap < Side * Side; ++tap) {
            const Quarter* row =
                inputs + own + g * next_group + 4 * ((tap / Side - Side / 2) * job.width + tap % Side - Side / 2);
            const Weights* column = weights + (tap * layer.rows + g) * layer.columns * warp;
            Quarter values[strips][2];
            TEXUP_UNROLL for (int i = 0; i < 2 * strips; ++i) {
                const Quarter value = row[i * warp];
                values[i / 2][i % 2] =
                    Side == 1 ? value : Quarter{__hmax2(value.low, least), __hmax2(value.high, least)};
            }
            TEXUP_UNROLL for (int j = 0; j < Groups; ++j) {
                const Weights w = column[j * warp];
                TEXUP_UNROLL for (int s = 0; s < strips; ++s) {
                    multiply(values[s], w.to_low, sums[s][j].low);
                    multiply(values[s], w.to_high, sums[s][j].high);
                }
            }
        }
    }
    const Four* biases = job.weights + layer.offset + Side * Side * layer.rows * layer.columns * warp;
    const Quarter* added = layer.has_skip ? outputs : layer.residual ? inputs : nullptr;
    TEXUP_UNROLL for (int j = 0; j < Groups; ++j) {
        const int four = 4 * (first_group + j) + lane % 4;
        const Four bias = biases[four];
        const ptrdiff_t start = own + (first_group + j) * next_group;
        Quarter skips[2 * strips] = {};
        TEXUP_UNROLL for (int i = 0; i < 2 * strips; ++i) if (added) skips[i] = added[start + i * warp];
        TEXUP_UNROLL for (int i = 0; i < 2 * strips; ++i) {
            const int texel = first + 8 * i + lane / 4;
            const float2 low = sums[i / 2][j].low[i % 2], high = sums[i / 2][j].high[i % 2];
            float values[4] = {low.x + __low2float(skips[i].low), low.y + __high2float(skips[i].low),
                               high.x + __low2float(skips[i].high), high.y + __high2float(skips[i].high)};
            TEXUP_UNROLL for (int k = 0; k < 4; ++k) values[k] =
                fminf(layer.high, fmaxf(layer.low, values[k] + bias.at[k]));
            if (texel >= row_end) continue;
            if (!planes) {
                outputs[start + i * warp] = {__floats2half2_rn(values[0], values[1]),
                                             __floats2half2_rn(values[2], values[3])};
            } else if (4 * four < layer.outputs) {
                TEXUP_UNROLL for (int k = 0; k < 4; ++k) planes[(4 * four + k) * general::count_of(job) + texel] =
                    values[k];
            }
        }
    }
}

template <int Side>
auto layer_kernel(int groups) {
    return groups == 4 ? run_layer<4, Side> : groups == 3 ? run_layer<3, Side> : run_layer<1, Side>;
}

// Leaves the last layer's result in `from`. The maps need spare(job) floats of room on each side.
inline int spare(const Job& job) { return (job.width + 1 + warp_texels) * group; }

inline void run_layers(const Job& job, const std::vector<PackedLayer>& layers, float*& from, float*& to,
                       hipStream_t stream) {
    const int count = job.width * job.height;
    const auto quarters = [](float* map) { return reinterpret_cast<Quarter*>(map); };
    describe<<<(count + block_threads - 1) / block_threads, block_threads, 0, stream>>>(job, layers[0].rows,
                                                                                        quarters(from));
    for (const PackedLayer& layer : layers) {
        const int groups = layer.columns % 4 == 0 ? 4 : layer.columns % 3 == 0 ? 3 : 1;
        const dim3 blocks((job.width + warp_texels - 1) / warp_texels,
                          (job.height * (layer.columns / groups) + block_warps - 1) / block_warps);
        (layer.window == 1 ? layer_kernel<1>(groups) : layer_kernel<3>(groups))<<<blocks, block_threads, 0, stream>>>(
            job, layer, quarters(from), quarters(to), &layer == &layers.back() ? to : nullptr);
        std::swap(from, to);
    }
}

// The narrow shape in one launch. A product's sums lie in a warp as the next product's operand does.
namespace narrow {

constexpr int groups = gpu::narrow::width / group, taps = gpu::narrow::window * gpu::narrow::window;

template <int To>
__device__ inline const Weights* accumulate(const Weights* weights, const Quarter (&x)[2][groups][2],
                                            Sums (&sums)[2][To]) {
    TEXUP_UNROLL for (int i = 0; i < groups * To; ++i) {
        const Weights w = weights[i * warp];
        TEXUP_UNROLL for (int s = 0; s < 2; ++s) {
            multiply(x[s][i / To], w.to_low, sums[s][i % To].low);
            multiply(x[s][i / To], w.to_high, sums[s][i % To].high);
        }
    }
    return weights + groups * To * warp + To * group / 4;
}

__device__ inline void relu(Sums (&sums)[2][groups], Quarter (&x)[2][groups][2]) {
    const auto positive = [](float2& pair) { return __float22half2_rn(pair = {fmaxf(pair.x, 0), fmaxf(pair.y, 0)}); };
    TEXUP_UNROLL for (int i = 0; i < 4 * groups; ++i) {
        Sums& from = sums[i / 2 % 2][i / 4];
        x[i / 2 % 2][i / 4][i % 2] = {positive(from.low[i % 2]), positive(from.high[i % 2])};
    }
}

// Each thread describes and stores a patch of its own, and shared memory deals the features out among the warp.
__global__ void __launch_bounds__(block_threads) kernel(const Job job) {
    __shared__ Quarter features[groups][block_threads][4];
    __shared__ Four changes[block_threads];
    const int index = blockIdx.x * block_threads + threadIdx.x, lane = threadIdx.x % warp,
              row = threadIdx.x - lane + lane / 4;
    const Window at(job, index, 0);
    const float mean = patch::window_mean(at, 5);
    const auto feature = [&](int i) { return i < taps ? at(i % 5 - 2, i / 5 - 2) - mean : 0; };
    TEXUP_UNROLL for (int i = 0; i < groups * group; i += 4) features[i / group][threadIdx.x][i / 4 % 4] = {
        __floats2half2_rn(feature(i), feature(i + 1)), __floats2half2_rn(feature(i + 2), feature(i + 3))};
    __syncwarp();
    Quarter x[2][groups][2];
    TEXUP_UNROLL for (int i = 0; i < 4 * groups; ++i) x[i / 2 % 2][i / 4][i % 2] =
        features[i / 4][row + i % 4 * 8][lane % 4];
    Sums state[2][groups] = {}, inner[2][groups] = {}, change[2][1] = {};
    const Weights* next = accumulate(reinterpret_cast<const Weights*>(job.weights) + lane, x, state);
    relu(state, x);
    next = accumulate(next, x, inner);
    relu(inner, x);
    next = accumulate(next, x, state);
    relu(state, x);
    accumulate(next, x, change);
    TEXUP_UNROLL for (int i = 0; i < 4; ++i) {
        const float2 low = change[i / 2][0].low[i % 2], high = change[i / 2][0].high[i % 2];
        if (lane % 4 == 0) changes[row + 8 * i] = {{low.x, low.y, high.x, high.y}};
    }
    __syncwarp();
    store_patch(job, index, 0, changes[threadIdx.x]);
}

}  // namespace narrow
}  // namespace texup::gpu::matrix
