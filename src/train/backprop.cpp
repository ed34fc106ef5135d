#include "train/backprop.hpp"
#include <cmath>

namespace texup {

Arranged::Arranged(const Model& weights)
    : model(weights),
      forward(matrices_of(model, Matrices::Way::forward, active_kernels())),
      turned(matrices_of(model, Matrices::Way::turned, active_kernels())) {}

int Backprop::crops_at_once(const Shape& shape, int side) {
    constexpr int enough_patches = 576;  // to make fetching the weights a small part
    return inner_halo(shape) > 0 ? 1 : std::max(1, enough_patches / (side * side * 3 / channels(shape)));
}

void Backprop::allocate(const Arranged& network, std::span<const Crop> crops) {
    const Model& model = network.model;
    const int side = crops[0].target[0].width() / model.shape.scale, groups = 3 / channels(model.shape);
    const int rows = static_cast<int>(crops.size()) * groups * side;
    if (std::ssize(rows_) == rows) return;
    rows_.clear();
    for (int i = 0; i < rows; ++i)
        rows_.push_back({static_cast<size_t>(i / side / groups), i / side % groups, i % side, {model, padded(side)}});
    values_ = {FeatureMap(side, rows, network.forward[0].inputs)};
    for (const Matrices& matrices : network.forward) values_.emplace_back(side, rows, matrices.outputs);
    deltas_ = values_;
}

void Backprop::forward(const Arranged& network, std::span<const Crop> crops, std::span<Planes> outputs) {
    const Shape& shape = network.model.shape;
    const int side = values_[0].width, rows = values_[0].height;
    for (int i = 0; i < rows; ++i) {
        Row& row = rows_[i];
        std::vector<const Plane*> group;
        group.reserve(channels(shape) + crops[row.crop].hints.size());
        for (int c = 0; c < channels(shape); ++c) group.push_back(&crops[row.crop].input[row.channel + c]);
        for (const Plane& plane : crops[row.crop].hints) group.push_back(&plane);
        row.patches.prepare(shape, active_kernels(), taps_of(group, shape, 0, row.y));
        row.patches.copy_features(0, side, values_[0].at(0, i), values_[0].channels);
    }
    for (size_t i = 0; i < network.forward.size(); ++i) {
        run_layer(network.model, i, network.forward[i], values_[i], i > 0 ? &values_[i - 1] : nullptr, values_[i + 1],
                  {0, 0, side, rows}, active_kernels());
    }
    for (int i = 0; i < rows; ++i) {
        const Row& row = rows_[i];
        row.patches.finish(0, side, values_.back().at(0, i), values_.back().channels, row.y, shape.scale,
                           std::span(outputs[row.crop]).subspan(row.channel, channels(shape)));
    }
}

// No slope passes where the limiter holds the result.
void Backprop::start_backward(const Model& model, std::span<const Planes> slopes) {
    const int scale = model.shape.scale;
    for (int i = 0; i < std::ssize(rows_); ++i) {
        const Row& row = rows_[i];
        const PatchRun& patches = row.patches;
        for (int output = 0; output < model.layers.back().outputs; ++output) {
            const Plane& plane = slopes[row.crop][row.channel + output / scale / scale];
            const float* slope = plane.row(row.y * scale + output / scale % scale) + output % scale;
            for (int x = 0, at = output * patches.columns; x < values_[0].width; ++x, ++at, slope += scale) {
                const float result = patches.base[at] + values_.back().at(x, i)[output];
                deltas_.back().at(x, i)[output] = result > patches.low[at] && result < patches.high[at] ? *slope : 0;
            }
        }
    }
}

void Backprop::back_through_texels(const Arranged& network, size_t index) {
    const Kernels& kernels = active_kernels();
    const std::vector<Layer>& layers = network.model.layers;
    const Layer& layer = layers[index];
    const FeatureMap &input = values_[index], &delta = deltas_[index + 1];
    const int texels = input.width * input.height;
    constexpr int run = 128;  // texels whose values stay in L1
    sums_.assign(static_cast<size_t>(layer.outputs) * input.channels, 0);
    for (int first = 0; first < texels; first += run) {
        kernels.multiply({layer.outputs, std::min(run, texels - first), input.channels, delta.at(first, 0), 1,
                          delta.channels, input.at(first, 0), input.channels, sums_.data(), input.channels, -HUGE_VALF,
                          HUGE_VALF, nullptr, sums_.data()});
    }
    for (size_t output = 0; output < static_cast<size_t>(layer.outputs); ++output)
        std::copy_n(&sums_[output * input.channels], layer.inputs, &gradient_[layer.offset + output * layer.inputs]);
    if (layer.has_bias) {
        float* bias = &gradient_[layer.bias_offset()];
        std::fill_n(bias, layer.outputs, 0.0F);
        for (int i = 0; i < texels; ++i) std::transform(bias, bias + layer.outputs, delta.at(i, 0), bias, std::plus{});
    }
    if (index == 0) return;
    const bool skipped_ahead = index + 1 < layers.size() && layers[index + 1].has_skip;
    kernels.multiply({texels, layer.outputs, input.channels, delta.at(0, 0), delta.channels, 1,
                      network.turned[index].values.data(), input.channels, deltas_[index].at(0, 0), input.channels,
                      -HUGE_VALF, HUGE_VALF, nullptr, skipped_ahead ? deltas_[index + 2].at(0, 0) : nullptr,
                      input.at(0, 0), layers[index - 1].low, layers[index - 1].high});
}

// The turned layer takes the derivative back. Its weights have the same gradient as this one's, turned round, and
// finding that from the turned layer's side reuses its transformed tiles.
void Backprop::back_through_windows(const Arranged& network, size_t index) {
    const Kernels& kernels = active_kernels();
    const Layer& layer = network.model.layers[index];
    const FeatureMap &input = values_[index], &delta = deltas_[index + 1];
    const ptrdiff_t features = input.channels;
    const Cells sum_cells = matrix_cells(layer.outputs * features);
    sums_.resize(std::max(sums_.size(), room_for_matrices(layer.outputs * features)));
    bool is_first = true;
    const auto add_gradient = [&](const TileRun& run) {
        const int count = static_cast<int>(run.tiles.size());
        const Cells cells = matrix_cells(count * features);
        spread_.resize(std::max(spread_.size(), room_for_matrices(count * features)));
        for (int i = 0; i < count; ++i) {
            kernels.transform({Winograd::output_slopes, input.channels, input.at(0, 0),
                               cells_of(input, run.tiles[i].x, run.tiles[i].y), &spread_[i * features], cells,
                               layer.residual});
        }
        for (int i = 0; i < 36; ++i) {
            float* sums = &sums_[i * sum_cells.columns[1]];
            kernels.multiply({layer.outputs, count, input.channels, run.transformed + i * run.cells.columns[1], 1,
                              delta.channels, &spread_[i * cells.columns[1]], features, sums, features, -HUGE_VALF,
                              HUGE_VALF, nullptr, is_first ? nullptr : sums});
        }
        is_first = false;
    };
    sweep({delta,
           deltas_[index],
           {0, 0, input.width, input.height},
           false,
           layer.residual ? &delta : nullptr,
           layer.residual ? &input : nullptr,
           add_gradient},
          network.turned[index], kernels);
    const Cells turned_taps{{6 * features, 3 * features, 0}, {2 * features, features, 0}};
    for (ptrdiff_t output = 0; output < layer.outputs; ++output) {
        kernels.transform({Winograd::weight_slopes, input.channels, &sums_[output * features], sum_cells,
                           &gradient_[layer.offset + output * layer.inputs], turned_taps});
    }
}

double Backprop::run(const Arranged& network, std::span<const Crop> crops, const Objective& objective,
                     const Lpips* lpips) {
    const Model& model = network.model;
    allocate(network, crops);
    const Plane& like = crops[0].target[0];
    std::vector<Planes> outputs(crops.size(), Planes(3, Plane(like.width(), like.height()))), slopes = outputs;
    forward(network, crops, outputs);
    double loss = 0;
    for (size_t i = 0; i < crops.size(); ++i)
        loss += crop_loss(crops[i], outputs[i], model.shape.scale, objective, lpips, slopes[i]);
    start_backward(model, slopes);
    gradient_.resize(model.weights.size());
    for (size_t i = model.layers.size(); i-- > 0;)
        model.layers[i].window > 1 ? back_through_windows(network, i) : back_through_texels(network, i);
    return loss;
}

}  // namespace texup
