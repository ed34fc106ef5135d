#include "metrics/convolution.hpp"

#include <algorithm>
#include <cmath>

#include "network/dispatch.hpp"

namespace texup {
namespace {

// A matrix is stored as panels of 64 columns. 96 rows of a panel stay in L1 while a run of positions passes them.
constexpr int panel = 64, panel_rows = 96, run = 128;

// c += a × panels, for dense a and c.
void multiply(const float* a, int rows, int depth, const AlignedFloats& panels, float* c, int columns) {
    for (int column = 0; column < columns; column += panel) {
        for (int k = 0; k < depth; k += panel_rows) {
            const float* b = &panels[static_cast<size_t>(column) * depth + static_cast<size_t>(k) * panel];
            active_kernels().multiply({rows, std::min(panel_rows, depth - k), panel, a + k, depth, 1, b, panel,
                                       c + column, columns, -HUGE_VALF, HUGE_VALF, nullptr, c + column});
        }
    }
}

// Calls visit(x, y, offset, count) for each row of the kernel at an output position, less the padding: `count`
// values from input texel (x, y) on, which meet the weights from `offset` on.
template <class Visit>
void under_kernel(const ConvolutionShape& shape, const FeatureMap& input, int output_width, int position, Visit visit) {
    const int left = position % output_width * shape.stride - shape.padding;
    const int top = position / output_width * shape.stride - shape.padding;
    const int from = std::max(left, 0), to = std::min(left + shape.side, input.width);
    for (int y = std::max(top, 0); y < std::min(top + shape.side, input.height); ++y) {
        visit(from, y, ((y - top) * shape.side + from - left) * shape.inputs, (to - from) * shape.inputs);
    }
}

}  // namespace

Convolution::Convolution(const ConvolutionShape& shape, std::span<const float> weights, std::span<const float> bias)
    : shape_(shape),
      depth_((shape.side * shape.side * shape.inputs + panel - 1) / panel * panel),
      forward_panels_(static_cast<size_t>(depth_) * shape.outputs),
      backward_panels_(forward_panels_),
      bias_(bias.begin(), bias.end()) {
    const size_t area = static_cast<size_t>(shape.side) * shape.side;
    for (size_t i = 0; i < weights.size(); ++i) {
        const size_t output = i / area / shape.inputs, k = i % area * shape.inputs + i / area % shape.inputs;
        forward_panels_[(output / panel * depth_ + k) * panel + output % panel] = weights[i];
        backward_panels_[(k / panel * shape.outputs + output) * panel + k % panel] = weights[i];
    }
}

FeatureMap Convolution::forward(const FeatureMap& input) const {
    const auto reduced = [&](int size) { return (size + 2 * shape_.padding - shape_.side) / shape_.stride + 1; };
    FeatureMap output(reduced(input.width), reduced(input.height), shape_.outputs);
    const int positions = output.width * output.height;
    AlignedFloats patches;
    for (int first = 0; first < positions; first += run) {
        const int count = std::min(run, positions - first);
        patches.assign(static_cast<size_t>(count) * depth_, 0);
        for (int i = 0; i < count; ++i) {
            std::ranges::copy(bias_, output.at(first + i, 0));
            under_kernel(shape_, input, output.width, first + i, [&](int x, int y, int offset, int length) {
                std::copy_n(input.at(x, y), length, &patches[i * depth_ + offset]);
            });
        }
        multiply(patches.data(), count, depth_, forward_panels_, output.at(first, 0), shape_.outputs);
    }
    for (float& value : output.values) value = std::max(value, 0.0F);
    return output;
}

FeatureMap Convolution::backward(const FeatureMap& input, const FeatureMap& output, FeatureMap output_gradient) const {
    for (size_t i = 0; i < output.values.size(); ++i) output_gradient.values[i] *= output.values[i] > 0 ? 1.0F : 0.0F;
    FeatureMap gradient(input.width, input.height, input.channels);
    const int positions = output.width * output.height;
    AlignedFloats patches;
    for (int first = 0; first < positions; first += run) {
        const int count = std::min(run, positions - first);
        patches.assign(static_cast<size_t>(count) * depth_, 0);
        multiply(output_gradient.at(first, 0), count, shape_.outputs, backward_panels_, patches.data(), depth_);
        for (int i = 0; i < count; ++i) {
            under_kernel(shape_, input, output.width, first + i, [&](int x, int y, int offset, int length) {
                float* target = gradient.at(x, y);
                std::transform(target, target + length, &patches[i * depth_ + offset], target, std::plus{});
            });
        }
    }
    return gradient;
}

FeatureMap max_pool(const FeatureMap& input) {
    FeatureMap output((input.width - 1) / 2, (input.height - 1) / 2, input.channels);
    for (int y = 0; y < output.height; ++y) {
        for (int x = 0; x < output.width; ++x) {
            float* largest = output.at(x, y);  // starts at 0, below which a ReLU gives nothing
            for (int i = 0; i < 9; ++i) {
                const float* values = input.at(2 * x + i % 3, 2 * y + i / 3);
                for (int c = 0; c < input.channels; ++c) largest[c] = std::max(largest[c], values[c]);
            }
        }
    }
    return output;
}

FeatureMap max_pool_backward(const FeatureMap& input, const FeatureMap& output, const FeatureMap& output_gradient) {
    FeatureMap gradient(input.width, input.height, input.channels);
    std::vector<float> unclaimed(input.channels);  // of tied inputs, only the first gets the gradient
    for (int y = 0; y < output.height; ++y) {
        for (int x = 0; x < output.width; ++x) {
            std::copy_n(output_gradient.at(x, y), input.channels, unclaimed.begin());
            const float* largest = output.at(x, y);
            for (int i = 0; i < 9; ++i) {
                const float* values = input.at(2 * x + i % 3, 2 * y + i / 3);
                float* target = gradient.at(2 * x + i % 3, 2 * y + i / 3);
                for (int c = 0; c < input.channels; ++c) {
                    const float share = unclaimed[c] * (values[c] == largest[c] ? 1.0F : 0.0F);
                    target[c] += share;
                    unclaimed[c] -= share;
                }
            }
        }
    }
    return gradient;
}

}  // namespace texup
