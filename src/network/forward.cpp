#include "network/forward.hpp"

#include <algorithm>

namespace texup {
namespace {

// Walks the planes as one long row, so that a narrow tile fills its strips too. Patches that start in the right
// margin run over the row's end, and are dropped.
void enlarge_together(std::span<const Plane* const> source, std::span<Plane> target, const Model& model,
                      const Kernels& kernels, Activations& activations) {
    const int side = 2 * halo(model.shape) + 1;
    const ptrdiff_t stride = source[0]->width(), width = stride - side + 1;
    const ptrdiff_t end = (source[0]->height() - side) * stride + width;
    std::vector<const float*> taps;
    for (const Plane* plane : source) {
        for (int i = 0; i < side * side; ++i) taps.push_back(plane->row(i / side) + i % side);
    }
    for (ptrdiff_t first = 0; first < end; first += activations.columns) {
        forward(model, kernels, taps, activations);
        const ptrdiff_t last = std::min(end, first + activations.columns);
        for (ptrdiff_t start = first / stride * stride; start < last; start += stride) {
            const ptrdiff_t from = std::max(first, start), count = std::min(last, start + width) - from;
            for (int row = 0; row < 2 * std::ssize(target) && count > 0; ++row) {
                const float* left = activations.result(2 * row) + (from - first);
                const float* right = activations.result(2 * row + 1) + (from - first);
                float* out = target[row / 2].row(static_cast<int>(start / stride) * 2 + row % 2) + 2 * (from - start);
                for (ptrdiff_t x = 0; x < count; ++x) {
                    out[2 * x] = left[x];
                    out[2 * x + 1] = right[x];
                }
            }
        }
        for (const float*& tap : taps) tap += activations.columns;
    }
}

}  // namespace

std::vector<AlignedFloats> layer_values(const Network& network, int columns) {
    std::vector<AlignedFloats> values;
    for (const Layer& layer : network.layers) values.emplace_back(static_cast<size_t>(layer.inputs) * columns);
    values.emplace_back(static_cast<size_t>(network.layers.back().outputs) * columns);
    return values;
}

void run_layers(const Network& network, const Kernels& kernels, std::span<AlignedFloats> values, int columns) {
    for (size_t i = 0; i < network.layers.size(); ++i) {
        const Layer& layer = network.layers[i];
        kernels.multiply({layer.outputs, layer.inputs, columns, &network.weights[layer.offset], layer.inputs, 1,
                          values[i].data(), columns, values[i + 1].data(), columns, layer.low, layer.high,
                          layer.has_bias ? &network.weights[layer.bias_offset()] : nullptr,
                          layer.has_skip ? values[i - 1].data() : nullptr});
    }
}

Activations::Activations(const Model& model, int column_count)
    : columns(column_count), values(layer_values(model, columns)), base(values.back()), low(base), high(base) {}

void forward(const Model& model, const Kernels& kernels, std::span<const float* const> taps, Activations& activations) {
    const int side = 2 * halo(model.shape) + 1, columns = activations.columns;
    auto& values = activations.values;
    for (size_t c = 0; c < static_cast<size_t>(channels(model.shape)); ++c) {
        const size_t feature = c * model.shape.window * model.shape.window * columns, output = c * 4 * columns;
        kernels.prepare({model.shape, side, columns, &taps[c * side * side], &values[0][feature],
                         &activations.base[output], &activations.low[output], &activations.high[output]});
    }
    run_layers(model, kernels, values, columns);
    kernels.finish(values.back().data(), activations.base.data(), activations.low.data(), activations.high.data(),
                   activations.base.size());
}

Planes enlarge_groups(const Planes& source, int colors, const Shape& shape, const GroupEnlarger& enlarge_group) {
    const int width = 2 * (source[0].width() - 2 * halo(shape)), height = 2 * (source[0].height() - 2 * halo(shape));
    Planes result(source.size());
    for (Plane& plane : result) plane = Plane(width, height);
    for (size_t c = 0; c < source.size(); ++c) {
        const Plane* plane = &source[c];
        if (channels(shape) == 1) {
            enlarge_group(std::array{plane}, {&result[c], 1});
        } else if (c == 0 && colors == 3) {
            enlarge_group(std::array{plane, plane + 1, plane + 2}, {result.data(), 3});
            c += 2;
        } else {
            Planes rgb(3, result[c]);
            enlarge_group(std::array{plane, plane, plane}, rgb);
            for (size_t i = 0; i < result[c].size(); ++i) result[c][i] = (rgb[0][i] + rgb[1][i] + rgb[2][i]) / 3;
        }
    }
    return result;
}

Planes enlarge(const Planes& source, int colors, const Model& model, const Kernels& kernels) {
    Activations activations(model, kernels.strip);
    return enlarge_groups(source, colors, model.shape,
                          [&](std::span<const Plane* const> group, std::span<Plane> target) {
                              enlarge_together(group, target, model, kernels, activations);
                          });
}

}  // namespace texup
