#include "network/layers.hpp"
#include <algorithm>
#include <cmath>

namespace texup {

Cells matrix_cells(ptrdiff_t size) {
    const auto step = static_cast<ptrdiff_t>(room_for_matrices(size) / 36);
    Cells cells{};
    for (ptrdiff_t i = 0; i < 6; ++i) {
        cells.rows[i] = 6 * i * step;
        cells.columns[i] = i * step;
    }
    return cells;
}

// An odd number of cache lines apart, or the 36 would compete for one set of the cache.
size_t room_for_matrices(ptrdiff_t size) { return 36 * (size / column_step | 1) * column_step; }

Cells cells_of(const FeatureMap& map, int x, int y) {
    const auto wrapped = [](int index, int size) -> ptrdiff_t {
        return index < 0 ? index + size : index < size ? index : index % size;
    };
    Cells cells{};
    for (int i = 0; i < 6; ++i) {
        cells.rows[i] = wrapped(y + i, map.height) * map.width * map.channels;
        cells.columns[i] = wrapped(x + i, map.width) * map.channels;
    }
    return cells;
}

Matrices::Matrices(const Network& network, const Layer& layer, Way way, const Kernels& kernels)
    : inputs(padded(way == Way::turned ? layer.outputs : layer.features())),
      outputs(padded(way == Way::turned ? layer.features() : layer.outputs)) {
    const int taps = layer.window * layer.window;
    const ptrdiff_t size = ptrdiff_t{inputs} * outputs;
    values.resize(taps * size);
    const float* weight = &network.weights[layer.offset];
    for (ptrdiff_t output = 0; output < layer.outputs; ++output) {
        for (ptrdiff_t tap = 0; tap < taps; ++tap) {
            float* first =
                &values[way == Way::turned ? (taps - 1 - tap) * size + output * outputs : tap * size + output];
            const ptrdiff_t step = way == Way::turned ? 1 : outputs;
            for (ptrdiff_t input = 0; input < layer.features(); ++input) first[input * step] = *weight++;
        }
    }
    if (layer.window == 1) return;
    AlignedFloats transformed(room_for_matrices(size));
    kernels.transform({Winograd::weights,
                       static_cast<int>(size),
                       values.data(),
                       {{0, 3 * size, 6 * size}, {0, size, 2 * size}},
                       transformed.data(),
                       matrix_cells(size)});
    values = std::move(transformed);
}

std::vector<Matrices> matrices_of(const Network& network, Matrices::Way way, const Kernels& kernels) {
    std::vector<Matrices> all;
    for (const Layer& layer : network.layers) all.emplace_back(network, layer, way, kernels);
    return all;
}

void sweep(const Sweep& job, const Matrices& matrices, const Kernels& kernels) {
    // More tiles in a run would leave L2, and fewer would fetch the weights more often.
    constexpr ptrdiff_t run = 32;
    const ptrdiff_t inputs = matrices.inputs, outputs = matrices.outputs;
    thread_local AlignedFloats transformed, sums;
    transformed.resize(std::max(transformed.size(), room_for_matrices(run * inputs)));
    sums.resize(std::max(sums.size(), room_for_matrices(run * outputs)));
    const Cells from = matrix_cells(run * inputs), weights = matrix_cells(inputs * outputs),
                to = matrix_cells(run * outputs);
    const auto values_of = [](const FeatureMap* map) { return map ? map->values.data() : nullptr; };
    const std::vector<Rect> all = tiles_of(job.area, winograd_tile);
    for (ptrdiff_t first = 0; first < std::ssize(all); first += run) {
        const std::span tiles = std::span(all).subspan(first, std::min(run, std::ssize(all) - first));
        for (int i = 0; i < std::ssize(tiles); ++i) {
            kernels.transform({Winograd::inputs, matrices.inputs, job.input.values.data(),
                               cells_of(job.input, tiles[i].x - 1, tiles[i].y - 1), &transformed[i * inputs], from,
                               job.rectify});
        }
        for (int i = 0; i < 36; ++i) {
            kernels.multiply({static_cast<int>(tiles.size()), matrices.inputs, matrices.outputs,
                              &transformed[i * from.columns[1]], inputs, 1, &matrices.values[i * weights.columns[1]],
                              outputs, &sums[i * to.columns[1]], outputs, -HUGE_VALF, HUGE_VALF});
        }
        for (int i = 0; i < std::ssize(tiles); ++i) {
            kernels.transform({Winograd::outputs, matrices.outputs, &sums[i * outputs], to, job.output.values.data(),
                               cells_of(job.output, tiles[i].x, tiles[i].y), false, values_of(job.add),
                               values_of(job.gate)});
        }
        if (job.on_run) job.on_run({tiles, transformed.data(), from});
    }
}

void run_layer(const Network& network, size_t index, const Matrices& matrices, const FeatureMap& input,
               const FeatureMap* skip, FeatureMap& output, Rect area, const Kernels& kernels) {
    const Layer& layer = network.layers[index];
    if (layer.window > 1)
        return sweep({input, output, area, layer.residual, layer.residual ? &input : nullptr}, matrices, kernels);
    const int texels = input.width * input.height;
    const float* add = layer.has_skip ? skip->values.data() : nullptr;
    if (layer.has_bias) {
        const float* bias = &network.weights[layer.bias_offset()];
        for (int i = 0; i < texels; ++i) {
            for (int c = 0; c < output.channels; ++c)
                output.at(i, 0)[c] = c < layer.outputs ? bias[c] + (add ? skip->at(i, 0)[c] : 0) : 0;
        }
        add = output.values.data();
    }
    kernels.multiply({texels, layer.inputs, matrices.outputs, input.values.data(), input.channels, 1,
                      matrices.values.data(), matrices.outputs, output.values.data(), output.channels, layer.low,
                      layer.high, nullptr, add});
}

}  // namespace texup
