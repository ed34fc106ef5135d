#pragma once

#include <span>

#include "network/feature_map.hpp"

// The layers of a convolutional network, and their derivatives by the input.
namespace texup {

struct ConvolutionShape {
    int inputs, outputs;  // outputs is a multiple of 64
    int side, stride, padding;
};

// Followed by a ReLU.
class Convolution {
public:
    // `weights` is in PyTorch's order: output, input, row, column.
    Convolution(const ConvolutionShape& shape, std::span<const float> weights, std::span<const float> bias);

    FeatureMap forward(const FeatureMap& input) const;
    FeatureMap backward(const FeatureMap& input, const FeatureMap& output, FeatureMap output_gradient) const;

private:
    ConvolutionShape shape_;
    int depth_;  // values under the kernel, rounded up to whole panels
    AlignedFloats forward_panels_, backward_panels_;
    std::vector<float> bias_;
};

// The largest of each 3×3, at every second position.
FeatureMap max_pool(const FeatureMap& input);
FeatureMap max_pool_backward(const FeatureMap& input, const FeatureMap& output, const FeatureMap& output_gradient);

}  // namespace texup
