#include "network/integers.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "network/forward.hpp"

namespace texup {
namespace {

constexpr float largest_integer = 32000;

// A window has so few directions that random patches come within a half of the largest value that any can give.
constexpr int trial_patches = 512;
constexpr float headroom = 3;

// For each layer, the largest size of each output before it is clamped, on patches of length 1.
std::vector<std::vector<float>> largest_sums(const Model& model, const Kernels& kernels) {
    std::vector<AlignedFloats> values = layer_values(model, trial_patches);
    Random random(1);
    const ptrdiff_t count = model.layers[0].inputs;
    std::vector<float> patch(count);
    for (ptrdiff_t column = 0; column < trial_patches; ++column) {
        float mean = 0, squares = 0;
        for (float& value : patch) mean += (value = static_cast<float>(random.below(256))) / static_cast<float>(count);
        for (float& value : patch) value -= mean, squares += value * value;
        for (ptrdiff_t i = 0; i < count; ++i) values[0][i * trial_patches + column] = patch[i] / std::sqrt(squares);
    }
    std::vector<std::vector<float>> largest;
    for (size_t i = 0; i < model.layers.size(); ++i) {
        const Layer& layer = model.layers[i];
        kernels.multiply({layer.outputs, layer.inputs, trial_patches, &model.weights[layer.offset], layer.inputs, 1,
                          values[i].data(), trial_patches, values[i + 1].data(), trial_patches, -HUGE_VALF, HUGE_VALF,
                          nullptr, layer.has_skip ? values[i - 1].data() : nullptr});
        std::vector<float>& sizes = largest.emplace_back(layer.outputs, 1e-12F);
        for (size_t k = 0; k < values[i + 1].size(); ++k) {
            sizes[k / trial_patches] = std::max(sizes[k / trial_patches], std::abs(values[i + 1][k]));
            values[i + 1][k] = std::max(values[i + 1][k], 0.0F);
        }
    }
    return largest;
}

// A skip adds to the features of two layers before, so all of those share their scales.
std::vector<std::vector<float>> centred_scales(const Model& model, const Kernels& kernels) {
    std::vector<std::vector<float>> scales = largest_sums(model, kernels);
    for (size_t i = 2; i + 1 < scales.size(); i += 2)
        std::ranges::transform(scales[0], scales[i], scales[0].begin(),
                               [](float a, float b) { return std::max(a, b); });
    for (size_t i = 2; i + 1 < scales.size(); i += 2) scales[i] = scales[0];
    for (std::vector<float>& sizes : scales) {
        // A feature that is all but dead would need too large a weight.
        const float least = std::ranges::max(sizes) / 8;
        for (float& size : sizes) size = largest_integer / headroom / std::max(size, least);
    }
    return scales;
}

// From the largest size that any input could give each sum, so that none can overflow.
std::vector<std::vector<float>> bounded_scales(const Network& network) {
    std::vector<std::vector<float>> scales;
    std::vector<float> sizes(network.layers[0].inputs, 1);
    for (const Layer& layer : network.layers) {
        const bool is_first = scales.empty();
        std::vector<float> next(layer.outputs);
        for (size_t output = 0; output < next.size(); ++output) {
            float up = layer.has_bias ? network.weights[layer.bias_offset() + output] : 0, down = -up;
            for (size_t input = 0; input < sizes.size(); ++input) {
                const float product = network.weights[layer.offset + output * sizes.size() + input] * sizes[input];
                up += std::max(product, is_first ? -product : 0);
                down += std::max(-product, is_first ? product : 0);
            }
            next[output] = std::max({up, down, 1e-3F});
        }
        sizes = next;
        for (float& size : scales.emplace_back(std::move(next))) size = integer_one / size;
    }
    return scales;
}

}  // namespace

bool IntegerModel::suits(const Network& network, const Kernels& kernels) {
    return kernels.run_integers && std::ranges::all_of(network.layers, [](const Layer& layer) {
               return layer.outputs % 4 == 0 && layer.inputs <= most_integer_features;
           });
}

IntegerModel::IntegerModel(const Model& model, const Kernels& kernels)
    : IntegerModel(model, centred_scales(model, kernels), true) {}

IntegerModel::IntegerModel(const Network& network) : IntegerModel(network, bounded_scales(network), false) {}

IntegerModel::IntegerModel(const Network& network, Scales scales, bool normalises)
    : feature_count_(network.layers[0].inputs), normalises_(normalises) {
    scales.emplace(scales.begin(), feature_count_, integer_one);
    for (size_t i = 0; i < network.layers.size(); ++i) {
        const Layer& layer = network.layers[i];
        const auto scaled = [&](int output, int input) {
            return network.weights[layer.offset + static_cast<size_t>(output) * layer.inputs + input] *
                   scales[i + 1][output] / scales[i][input];
        };
        float largest = 0;
        for (int k = 0; k < layer.outputs * layer.inputs; ++k)
            largest = std::max(largest, std::abs(scaled(k / layer.inputs, k % layer.inputs)));
        const int shift = std::clamp(std::ilogb(largest_integer / (largest + 1e-9F)), 1, 16),
                  pairs = (layer.inputs + 1) / 2;
        std::vector<int>& words = words_.emplace_back(static_cast<size_t>(pairs) * layer.outputs);
        for (int k = 0; k < layer.outputs * layer.inputs; ++k) {
            const int output = k / layer.inputs, input = k % layer.inputs;
            const auto weight = static_cast<uint16_t>(std::lround(std::ldexp(scaled(output, input), shift)));
            words[input / 2 * layer.outputs + output] |=
                static_cast<int>(static_cast<unsigned>(weight) << (input % 2 * 16));
        }
        const size_t weight_count = words.size();
        for (int output = 0; output < layer.outputs; ++output) {
            const float bias =
                layer.has_bias ? network.weights[layer.bias_offset() + output] * scales[i + 1][output] : 0;
            words.push_back(
                static_cast<int>(std::lround(std::ldexp(bias + (i + 1 < network.layers.size() ? 0.5 : 0), shift))));
        }
        layers_.push_back({pairs, layer.outputs, words.data(), &words[weight_count], shift, layer.has_skip});
    }
    error_ = 1 / std::ranges::min(scales.back());
    for (const float scale : scales.back()) gains_.push_back(std::ldexp(1 / scale, -layers_.back().shift));
}

IntegerRun IntegerModel::run(int columns, const float* features, float* outputs) const {
    return {columns,       feature_count_, static_cast<int>(layers_.size()), layers_.data(), features, normalises_,
            gains_.data(), outputs};
}

}  // namespace texup
