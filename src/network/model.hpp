#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "network/shape.hpp"

namespace texup {

// How many channels the network takes at once.
constexpr int channels(const Shape& shape) { return shape.form == Form::paper ? 3 : 1; }

// How many texels a patch needs on each side. The bicubic base and the limiter both reach 2.
constexpr int halo(const Shape& shape) { return shape.window > 5 ? shape.window / 2 : 2; }

// y = clamp(W x + bias + skip, low, high), where skip is the input of the layer before.
struct Layer {
    std::string name;
    int inputs = 0, outputs = 0;
    bool has_bias = false, has_skip = false;
    float low = 0, high = 0;
    size_t offset = 0;  // of W among the model's weights, one row for each output; the bias follows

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

// A network that doubles a texture.
struct Model : Network {
    Shape shape;
    std::string recipe = "{}";  // JSON: how it was trained

    // All weights are zero. Fails for a shape past the limits.
    explicit Model(const Shape& shape);
};

// Of the layers, for one RGB input texel.
int64_t multiply_adds(const Model& model);

}  // namespace texup
