#include "network/integers.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "network/forward.hpp"

namespace texup {
namespace {

constexpr float patch_length = 30000, largest_integer = 32000;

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

// What each feature is multiplied by, before each layer and after the last. A skip adds to the features of two layers
// before, so all of those share their scales.
std::vector<std::vector<float>> feature_scales(const Model& model, const Kernels& kernels) {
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
    scales.emplace(scales.begin(), model.layers[0].inputs, patch_length);
    return scales;
}

}  // namespace

bool IntegerModel::suits(const Shape& shape, const Kernels& kernels) {
    return kernels.run_integers && shape.form == Form::centred && shape.width % 4 == 0 &&
           std::max(shape.width, shape.window * shape.window) <= most_integer_features;
}

IntegerModel::IntegerModel(const Model& model, const Kernels& kernels) : feature_count_(model.layers[0].inputs) {
    const std::vector<std::vector<float>> scales = feature_scales(model, kernels);
    for (size_t i = 0; i < model.layers.size(); ++i) {
        const Layer& layer = model.layers[i];
        const auto scaled = [&](int output, int input) {
            return model.weights[layer.offset + static_cast<size_t>(output) * layer.inputs + input] *
                   scales[i + 1][output] / scales[i][input];
        };
        float largest = 0;
        for (int k = 0; k < layer.outputs * layer.inputs; ++k)
            largest = std::max(largest, std::abs(scaled(k / layer.inputs, k % layer.inputs)));
        const int shift = std::clamp(std::ilogb(largest_integer / (largest + 1e-9F)), 1, 16),
                  pairs = (layer.inputs + 1) / 2;
        std::vector<int>& words = weights_.emplace_back(static_cast<size_t>(pairs) * layer.outputs);
        for (int k = 0; k < layer.outputs * layer.inputs; ++k) {
            const int output = k / layer.inputs, input = k % layer.inputs;
            const auto weight = static_cast<uint16_t>(std::lround(std::ldexp(scaled(output, input), shift)));
            words[input / 2 * layer.outputs + output] |=
                static_cast<int>(static_cast<unsigned>(weight) << (input % 2 * 16));
        }
        layers_.push_back({pairs, layer.outputs, words.data(), shift, layer.has_skip});
    }
    for (size_t o = 0; o < gains_.size(); ++o) gains_[o] = std::ldexp(1 / scales.back()[o], -layers_.back().shift);
}

IntegerRun IntegerModel::run(int columns, const float* features, float* changes) const {
    return {columns,       feature_count_, static_cast<int>(layers_.size()), layers_.data(), features, patch_length,
            gains_.data(), changes};
}

}  // namespace texup
