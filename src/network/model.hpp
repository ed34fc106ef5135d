#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "network/shape.hpp"

namespace texup {

// How many channels the network takes at once, and how many planes of hints beside them.
constexpr int channels(const Shape& shape) { return shape.form == Form::centred ? 1 : 3; }
constexpr int hint_count(const Shape& shape) { return shape.form == Form::deep ? hint::count : 0; }

// How many texels a patch needs on each side. The bicubic base and the limiter both reach 2.
constexpr int patch_halo(const Shape& shape) { return shape.window > 5 ? shape.window / 2 : 2; }

// How much further the layers after the first see. At 0 each patch stands alone, and the model fits in a sampler.
constexpr int inner_halo(const Shape& shape) { return shape.form == Form::deep ? shape.blocks + 1 : 0; }

constexpr int halo(const Shape& shape) { return patch_halo(shape) + inner_halo(shape); }

// y = clamp(W x + bias + skip, low, high), where x is a window of the layer before, and skip is that layer's own input.
// A residual layer is y = x + W relu(x) instead.
struct Layer {
    std::string name;
    int inputs = 0, outputs = 0;  // the inputs are all the values under the window
    bool has_bias = false, has_skip = false;
    float low = 0, high = 0;
    int window = 1;  // 1 or 3. The first layer's is 1, because each patch is laid out as the features of one texel.
    bool residual = false;
    size_t offset = 0;  // of W among the model's weights, one row for each output; the bias follows

    int features() const { return inputs / (window * window); }
    size_t bias_offset() const { return offset + static_cast<size_t>(inputs) * outputs; }
    size_t end() const { return bias_offset() + (has_bias ? outputs : 0); }
};

constexpr int max_width = 1024;

struct Network {
    std::vector<Layer> layers;
    std::vector<float> weights;

    // Sets the layer's offset, and gives it weights of zero.
    void add(Layer layer);
};

// A network that enlarges a texture.
struct Model : Network {
    Shape shape;
    std::string recipe = "{}";  // JSON: how it was trained

    // All weights are zero. Fails for a shape past the limits.
    explicit Model(const Shape& shape);
};

// Fails, with the reason, for a model that a sampler or a shader cannot run.
void check_is_patch_model(const Model& model);

// Of the layers, for one RGB input texel.
int64_t multiply_adds(const Model& model);

}  // namespace texup
