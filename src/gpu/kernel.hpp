#pragma once

#include "gpu/runtime.hpp"
#include "network/model.hpp"
#include "network/patch.hpp"

// From the source's planes to the enlarged ones. No kernel depends on the wavefront's width.
namespace texup::gpu {

constexpr int block_threads = 128;

struct alignas(16) Four {
    float at[4];
};

// As Layer, with W in rows and columns that suit a kernel.
struct PackedLayer {
    int rows, outputs, columns, window;
    int offset;  // in Fours
    bool has_skip, residual;
    float low, high;
};

// Appends W with a row for each input, padded to whole Fours, so that one load feeds four outputs. The bias is one more
// row.
inline PackedLayer pack(const Model& model, const Layer& layer, std::vector<Four>& packed) {
    const int fours = (layer.outputs + 3) / 4, offset = static_cast<int>(packed.size());
    packed.resize(offset + (layer.inputs + 1) * fours);
    for (int o = 0; o < layer.outputs; ++o) {
        const auto row = [&](int k) -> float& { return packed[offset + k * fours + o / 4].at[o % 4]; };
        for (int k = 0; k < layer.inputs; ++k) row(k) = model.weights[layer.offset + o * layer.inputs + k];
        if (layer.has_bias) row(layer.inputs) = model.weights[layer.bias_offset() + o];
    }
    return {layer.inputs,   layer.outputs,  fours,     layer.window, offset,
            layer.has_skip, layer.residual, layer.low, layer.high};
}

struct Job {
    Shape shape;
    int channels, halo;   // of a patch
    int margin;           // patches on each side that later layers see, and that give no result
    int width, height;    // in patches
    const float* source;  // planes, each with its halo, and then the hints
    float* target;
    const Four* weights;
};

// One channel of one patch. A patch past the last reads the last, so that every thread can run to the barriers.
struct Window {
    using Value = float;
    const float* middle;
    int stride;

    TEXUP_PATCH Window(const Job& job, int index, int channel) : stride(job.width + 2 * job.halo) {
        const int last = job.width * job.height - 1, own = index < last ? index : last;
        middle = job.source + (channel * (job.height + 2 * job.halo) + own / job.width + job.halo) * stride +
                 own % job.width + job.halo;
    }
    TEXUP_PATCH float operator()(int x, int y) const { return middle[y * stride + x]; }
};

// One of the four texels that replace a patch's middle.
__device__ inline float& quarter(const Job& job, int index, int channel, int i) {
    return job.target[((channel * job.height + index / job.width) * 2 + i / 2) * 2 * job.width + index % job.width * 2 +
                      i % 2];
}

__device__ inline void store_patch(const Job& job, int index, int channel, const Four& change) {
    if (index >= job.width * job.height) return;
    const Window at(job, index, channel);
    const patch::Limiter<Window> limiter(at);
    TEXUP_UNROLL for (int i = 0; i < 4; ++i) {
        const int x = i % 2 * 2 - 1, y = i / 2 * 2 - 1;
        const float base = patch::base_value(at, job.shape.base, x, y);
        const patch::Bounds<float> bounds = limiter.bounds(at, base, x, y);
        const float value = base + change.at[i];
        quarter(job, index, channel, i) =
            job.shape.form == Form::centred ? patch::lesser(bounds.high, patch::greater(bounds.low, value)) : value;
    }
}

struct Centred {
    Window at;
    float mean = patch::window_mean(at, 5);

    TEXUP_PATCH float operator()(int x, int y) const { return at(x, y) - mean; }
};

// Given red's, green's and blue's own results. It saves no time here, but the picture is then the CPU's.
__global__ void __launch_bounds__(block_threads) follow(const Job job) {
    const int index = blockIdx.x * block_threads + threadIdx.x;
    if (index >= job.width * job.height) return;
    const Window green(job, index, 1);
    const Centred centred{green};
    const float squares = patch::covariance(green, centred);
    for (int channel = 0; channel < 3; channel += 2) {
        const Window at(job, index, channel);
        const patch::Limiter<Window> limiter(at);
        const patch::Follower<float> follower(at, centred, squares);
        TEXUP_UNROLL for (int i = 0; i < 4; ++i) {
            const int x = i % 2 * 2 - 1, y = i / 2 * 2 - 1;
            const float base = patch::base_value(at, Base::bilinear, x, y);
            const auto [low, high] = limiter.bounds(at, base, x, y);
            const float value = follower.value(at, green, x, y, quarter(job, index, 1, i));
            float& own = quarter(job, index, channel, i);
            own = patch::linear(patch::lesser(high, patch::greater(low, value)), own, follower.own_share());
        }
    }
}

// The shipped small models' shape, in one launch, with all activations in registers.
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

// Any model: a launch for each layer, between two maps that have a plane for each feature.
namespace general {

constexpr int texels = 4, fours = 4;  // for each thread: eight loads then feed 64 multiply-adds
constexpr int block_texels = texels * block_threads;

__device__ inline size_t count_of(const Job& job) { return static_cast<size_t>(job.width) * job.height; }

struct Hints {
    const Job& job;
    int index;

    TEXUP_PATCH float operator()(int hint) const { return Window(job, index, job.channels + hint)(0, 0); }
};

// What a patch gives the first layer, one after another, and then zeros.
class Features {
public:
    __device__ Features(const Job& job, int index) : job_(job), at_(job, index, 0), hints_{job, index} { enter(); }

    __device__ float next() {
        if (channel_ == job_.channels) {
            const int i = x_++;
            return job_.shape.form == Form::deep && i < hint::count ? hints_(i) * patch::hint_gain(i, contrast_) : 0;
        }
        const int window = job_.shape.window;
        const float value = at_(x_ - window / 2, y_ - window / 2) - mean_;
        if (++x_ < window) return value;
        x_ = 0;
        if (++y_ < window) return value;
        y_ = 0;
        if (++channel_ < job_.channels) enter();
        return value;
    }

private:
    __device__ void enter() {
        at_ = Window(job_, hints_.index, channel_);
        if (job_.shape.form != Form::paper) mean_ = patch::window_mean(at_, job_.shape.window);
        if (job_.shape.form == Form::deep && channel_ == 1) contrast_ = patch::spread<5>(at_);
    }

    const Job& job_;
    Window at_;
    Hints hints_;
    int channel_ = 0, x_ = 0, y_ = 0;
    float mean_ = 0, contrast_ = 0;
};

__global__ void __launch_bounds__(block_threads) describe(const Job job, int count, float* planes) {
    const int index = blockIdx.x * block_threads + threadIdx.x;
    if (index >= job.width * job.height) return;
    Features features(job, index);
    for (int i = 0; i < count; ++i) planes[i * count_of(job) + index] = features.next();
}

// A window that leaves the map reads some other texel. No result depends on that one.
// `outputs` still holds the input of the layer before, which a skip adds to in place.
__global__ void __launch_bounds__(block_threads)
    run_layer(const Job job, const PackedLayer layer, const float* inputs, float* outputs) {
    const int count = job.width * job.height, blocks = (count + block_texels - 1) / block_texels;
    const int first = blockIdx.x % blocks * block_texels + threadIdx.x, first_four = blockIdx.x / blocks * fours;
    const int taps = layer.window * layer.window, features = layer.rows / taps;
    const Four* row = job.weights + layer.offset;
    const auto weights = [&](int j) { return row[first_four + j < layer.columns ? first_four + j : 0]; };
    Four sums[texels][fours] = {};
    for (int tap = 0; tap < taps; ++tap) {
        const int shift = (tap / layer.window - layer.window / 2) * job.width + tap % layer.window - layer.window / 2;
        int places[texels];
        TEXUP_UNROLL for (int t = 0; t < texels; ++t) {
            const int place = first + t * block_threads + shift;
            places[t] = place >= 0 && place < count ? place : 0;
        }
        for (int k = 0; k < features; ++k, row += layer.columns) {
            float x[texels];
            TEXUP_UNROLL for (int t = 0; t < texels; ++t) {
                x[t] = inputs[k * count_of(job) + places[t]];
                if (layer.residual) x[t] = fmaxf(x[t], 0.0F);
            }
            TEXUP_UNROLL for (int j = 0; j < fours; ++j) {
                const Four w = weights(j);
                TEXUP_UNROLL for (int i = 0; i < 4 * texels; ++i) sums[i / 4][j].at[i % 4] += w.at[i % 4] * x[i / 4];
            }
        }
    }
    TEXUP_UNROLL for (int t = 0; t < texels; ++t) {
        TEXUP_UNROLL for (int i = 0; i < 4 * fours; ++i) {
            const int output = 4 * first_four + i, texel = first + t * block_threads;
            if (output >= layer.outputs || texel >= count) continue;
            const size_t at = output * count_of(job) + texel;
            const float added = layer.has_skip ? outputs[at] : layer.residual ? inputs[at] : 0.0F;
            outputs[at] =
                fminf(layer.high, fmaxf(layer.low, sums[t][i / 4].at[i % 4] + weights(i / 4).at[i % 4] + added));
        }
    }
}

template <int scale>
__device__ inline void store_deep(const Job& job, int index, int channel, const float* change) {
    const int width = job.width - 2 * job.margin, height = job.height - 2 * job.margin;
    const int x = index % job.width - job.margin, y = index / job.width - job.margin;
    if (x < 0 || y < 0 || x >= width || y >= height) return;
    const Window at(job, index, channel);
    const float reach = patch::deep_reach(at, Hints{job, index});
    float* corner = job.target + (static_cast<size_t>(channel * height + y) * scale * width + x) * scale;
    TEXUP_UNROLL for (int v = 0; v < scale; ++v) {
        struct alignas(4 * scale) Row {
            float at[scale];
        } row;
        TEXUP_UNROLL for (int u = 0; u < scale; ++u) {
            row.at[u] = patch::bilinear_value(at, patch::offset_of(u, scale), patch::offset_of(v, scale)) +
                        fminf(reach, fmaxf(-reach, change[(v * scale + u) * count_of(job)]));
        }
        *reinterpret_cast<Row*>(corner + v * scale * width) = row;
    }
}

__global__ void __launch_bounds__(block_threads) finish(const Job job, const float* changes) {
    const int index = blockIdx.x * block_threads + threadIdx.x;
    const size_t count = count_of(job);
    for (int channel = 0; channel < job.channels && index < job.width * job.height; ++channel) {
        const float* change = changes + count * channel * job.shape.scale * job.shape.scale + index;
        if (job.shape.form == Form::deep) {
            job.shape.scale == 2 ? store_deep<2>(job, index, channel, change)
                                 : store_deep<4>(job, index, channel, change);
        } else {
            store_patch(job, index, channel, {{change[0], change[count], change[2 * count], change[3 * count]}});
        }
    }
}

}  // namespace general
}  // namespace texup::gpu
