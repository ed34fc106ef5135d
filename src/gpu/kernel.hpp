#pragma once

#include "gpu/runtime.hpp"
#include "network/patch.hpp"

// Both kernels go from the source's planes to the 2×2 texels in one launch. Neither depends on the wavefront's width.
namespace texup::gpu {

constexpr int block_threads = 128;

struct alignas(16) Four {
    float at[4];
};

// As Layer, but W has a row for each input, padded to whole Fours, so that one load feeds four outputs. The bias is one
// more row.
struct PackedLayer {
    int inputs, fours;
    int offset;  // in Fours
    bool has_skip;
    float low, high;
};

struct Job {
    Shape shape;
    int channels, halo;
    int width, height;    // in patches
    const float* source;  // planes, each with its halo
    float* target;
    const PackedLayer* layers;
    int layer_count;
    const Four* weights;
};

// One channel of one patch. A patch past the last reads the last, so that every thread can run to the barriers.
struct Window {
    using Value = float;
    const float* middle;
    int stride;

    __device__ Window(const Job& job, int index, int channel) : stride(job.width + 2 * job.halo) {
        const int last = job.width * job.height - 1, own = index < last ? index : last;
        middle = job.source + (channel * (job.height + 2 * job.halo) + own / job.width + job.halo) * stride +
                 own % job.width + job.halo;
    }
    TEXUP_PATCH float operator()(int x, int y) const { return middle[y * stride + x]; }
};

__device__ inline void store_patch(const Job& job, int index, int channel, const Four& change) {
    if (index >= job.width * job.height) return;
    const Window at(job, index, channel);
    const patch::Limiter<Window> limiter(at);
    float* corner = job.target + ((channel * job.height + index / job.width) * 2 * job.width + index % job.width) * 2;
    TEXUP_UNROLL for (int i = 0; i < 4; ++i) {
        const int x = i % 2 * 2 - 1, y = i / 2 * 2 - 1;
        const float base = patch::base_value(at, job.shape.base, x, y);
        const patch::Bounds<float> bounds = limiter.bounds(at, base, x, y);
        const float value = base + change.at[i];
        corner[i / 2 * 2 * job.width + i % 2] =
            job.shape.form == Form::centred ? patch::lesser(bounds.high, patch::greater(bounds.low, value)) : value;
    }
}

// The shipped small models' shape, with all activations in registers.
namespace narrow {

constexpr int window = 5, width = 32;
constexpr int patches = 2;  // for each thread: a load of weights then feeds eight multiply-adds, and is not the limit
constexpr int block_patches = patches * block_threads;
constexpr int weight_fours = ((window * window + 1) + 2 * (width + 1)) * width / 4 + width + 1;

constexpr bool fits(const Shape& shape) {
    return shape.form == Form::centred && shape.window == window && shape.width == width && shape.blocks == 1;
}

// sums += W × inputs. Returns the next layer's weights.
template <int Inputs, int Outputs>
__device__ inline const Four* accumulate(const Four* weights, const float (&inputs)[patches][Inputs],
                                         float (&sums)[patches][Outputs]) {
    TEXUP_UNROLL for (int k = 0; k < Inputs; ++k) {
        TEXUP_UNROLL for (int o = 0; o < Outputs; o += 4) {
            const Four four = *weights++;
            TEXUP_UNROLL for (int i = 0; i < 4 * patches; ++i) sums[i / 4][o + i % 4] +=
                four.at[i % 4] * inputs[i / 4][k];
        }
    }
    return weights + Outputs / 4;
}

__device__ inline void relu(float (&values)[patches][width]) {
    TEXUP_UNROLL for (int o = 0; o < width; ++o) {
        TEXUP_UNROLL for (int p = 0; p < patches; ++p) values[p][o] = fmaxf(values[p][o], 0.0F);
    }
}

__global__ void __launch_bounds__(block_threads) kernel(const Job job) {
    __shared__ Four weights[weight_fours];
    for (int i = threadIdx.x; i < weight_fours; i += block_threads) weights[i] = job.weights[i];
    __syncthreads();
    const int first = blockIdx.x * block_patches + threadIdx.x;
    float features[patches][window * window], state[patches][width] = {}, inner[patches][width] = {},
                                              change[patches][4] = {};
    TEXUP_UNROLL for (int p = 0; p < patches; ++p) {
        const Window at(job, first + p * block_threads, 0);
        const float mean = patch::window_mean(at, window);
        TEXUP_UNROLL for (int i = 0; i < window * window; ++i) features[p][i] =
            at(i % window - window / 2, i / window - window / 2) - mean;
    }
    const Four* next = accumulate(weights, features, state);
    relu(state);
    next = accumulate(next, state, inner);
    relu(inner);
    next = accumulate(next, inner, state);
    relu(state);
    accumulate(next, state, change);
    TEXUP_UNROLL for (int p = 0; p < patches; ++p)
        store_patch(job, first + p * block_threads, 0, {{change[p][0], change[p][1], change[p][2], change[p][3]}});
}

}  // namespace narrow

// Any shape. A block keeps its patches' activations in two buffers of shared memory, a row for each feature.
namespace general {

constexpr int buffer_fours = 1536;  // two make 48 KB, which every GPU has

// How many Fours of patches a block takes, if no layer has more than `features` inputs or padded outputs.
constexpr int groups_for(int features) { return buffer_fours / features < 16 ? buffer_fours / features : 16; }

// Each thread makes four outputs of four patches at a time.
__device__ inline void run_layer(const PackedLayer layer, const Four* weights, int groups, const Four* inputs,
                                 Four* outputs) {
    for (int task = threadIdx.x; task < layer.fours * groups; task += block_threads) {
        const int group = task % groups, four = task / groups;
        const Four* column = weights + layer.offset + four;
        Four sums[4] = {};
        for (int k = 0; k < layer.inputs; ++k) {
            const Four w = column[k * layer.fours], x = inputs[k * groups + group];
            TEXUP_UNROLL for (int i = 0; i < 16; ++i) sums[i / 4].at[i % 4] += w.at[i / 4] * x.at[i % 4];
        }
        const Four bias = column[layer.inputs * layer.fours];
        TEXUP_UNROLL for (int i = 0; i < 16; ++i) {
            float& output = outputs[(4 * four + i / 4) * groups + group].at[i % 4];
            output = fminf(layer.high,
                           fmaxf(layer.low, sums[i / 4].at[i % 4] + bias.at[i / 4] + (layer.has_skip ? output : 0.0F)));
        }
    }
}

__global__ void __launch_bounds__(block_threads) kernel(const Job job, const int groups) {
    // The first holds the blocks' running state, which a skip adds to in place. The second holds all else.
    __shared__ Four buffers[2][buffer_fours];
    const int patches = 4 * groups, first = blockIdx.x * patches, window = job.shape.window, area = window * window;
    for (int task = threadIdx.x; task < patches * job.channels; task += block_threads) {
        const int p = task % patches, channel = task / patches;
        const Window at(job, first + p, channel);
        const float mean = job.shape.form == Form::centred ? patch::window_mean(at, window) : 0.0F;
        for (int i = 0; i < area; ++i)
            buffers[1][(channel * area + i) * groups + p / 4].at[p % 4] =
                at(i % window - window / 2, i / window - window / 2) - mean;
    }
    __syncthreads();
    for (int i = 0; i < job.layer_count; ++i) {
        run_layer(job.layers[i], job.weights, groups, buffers[1 - i % 2], buffers[i % 2]);
        __syncthreads();
    }
    for (int task = threadIdx.x; task < patches * job.channels; task += block_threads) {
        const int p = task % patches, channel = task / patches;
        Four change;
        TEXUP_UNROLL for (int i = 0; i < 4; ++i) change.at[i] =
            buffers[1][(4 * channel + i) * groups + p / 4].at[p % 4];
        store_patch(job, first + p, channel, change);
    }
}

}  // namespace general
}  // namespace texup::gpu
