#include "network/forward.hpp"

#include <algorithm>
#include <memory>

#include "network/layers.hpp"
#include "network/strips.hpp"

namespace texup {
namespace {

// Where later layers see sideways, the whole tile passes one after another. Each leaves a texel less of the margin.
class Maps {
public:
    Maps(const Model& model, const Kernels& kernels)
        : model_(model), kernels_(kernels), matrices_(matrices_of(model, Matrices::Way::forward, kernels)) {}

    void operator()(std::span<const Plane* const> source, std::span<Plane> target) const {
        const Shape& shape = model_.shape;
        Rect area{0, 0, source[0]->width() - 2 * patch_halo(shape), source[0]->height() - 2 * patch_halo(shape)};
        const auto whole_tiles = [](int size) { return (size + winograd_tile - 1) / winograd_tile * winograd_tile; };
        FeatureMap map(whole_tiles(area.width), whole_tiles(area.height), matrices_[0].outputs), next;
        PatchRun run(model_, padded(area.width));
        FeatureMap features(area.width, 1, matrices_[0].inputs), row(area.width, 1, map.channels);
        for (int y = 0; y < area.height; ++y) {
            run.prepare(shape, kernels_, taps_of(source, shape, 0, y));
            run.copy_features(0, area.width, features.at(0, 0), features.channels);
            run_layer(model_, 0, matrices_[0], features, nullptr, row, {}, kernels_);
            std::ranges::copy(row.values, map.at(0, y));
        }
        for (size_t i = 1; i < matrices_.size(); ++i) {
            if (next.channels != matrices_[i].outputs) next = FeatureMap(map.width, map.height, matrices_[i].outputs);
            area = area.grown(-1);
            run_layer(model_, i, matrices_[i], map, nullptr, next, area, kernels_);
            std::swap(map, next);
        }
        // Preparing the patches again costs less than keeping their bounds.
        for (int y = 0; y < area.height; ++y) {
            run.prepare(shape, kernels_, taps_of(source, shape, 0, area.y + y));
            run.finish(area.x, area.width, map.at(area.x, area.y + y), map.channels, y, shape.scale, target);
        }
    }

private:
    const Model& model_;
    const Kernels& kernels_;
    std::vector<Matrices> matrices_;
};

bool is_flat(const Plane* plane) {
    return std::ranges::all_of(plane->values(), [first = (*plane)[0]](float value) { return value == first; });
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

PatchRun::PatchRun(const Model& model, int column_count)
    : columns(column_count),
      features(static_cast<size_t>(model.layers.front().inputs) * columns),
      base(static_cast<size_t>(model.layers.back().outputs) * columns),
      low(base),
      high(base) {}

void PatchRun::prepare(const Shape& shape, const Kernels& kernels, std::span<const float* const> taps) {
    const int side = 2 * patch_halo(shape) + 1;
    const size_t count = channels(shape), rows = side;
    const size_t inputs = static_cast<size_t>(shape.window) * shape.window * columns;
    for (size_t c = 0; c < count; ++c) {
        const size_t output = c * shape.scale * shape.scale * columns;
        const bool is_green = c == 1;
        kernels.prepare({shape, side, columns, &taps[c * rows], features.empty() ? nullptr : &features[c * inputs],
                         &base[output], &low[output], &high[output], taps.data() + count * rows,
                         is_green ? features.data() + count * inputs : nullptr});
    }
}

void PatchRun::copy_features(int first, int count, float* texels, int channels) const {
    const ptrdiff_t rows = std::ssize(features) / columns;
    for (ptrdiff_t x = 0; x < count; ++x) {
        for (ptrdiff_t row = 0; row < rows; ++row) texels[x * channels + row] = features[row * columns + first + x];
    }
}

void PatchRun::finish(int first, int count, const float* changes, int channels, int y, int scale,
                      std::span<Plane> target) const {
    for (int row = 0; row < std::ssize(target) * scale * scale; ++row) {
        float* out = target[row / scale / scale].row(y * scale + row / scale % scale) + row % scale;
        for (ptrdiff_t x = 0, i = ptrdiff_t{row} * columns + first; x < count; ++x, ++i)
            out[x * scale] = std::min(high[i], std::max(low[i], base[i] + changes[x * channels + row]));
    }
}

std::vector<const float*> taps_of(std::span<const Plane* const> source, const Shape& shape, int x, int y) {
    const int side = 2 * patch_halo(shape) + 1;
    std::vector<const float*> taps;
    for (const Plane* plane : source.first(channels(shape))) {
        for (int i = 0; i < side; ++i) taps.push_back(plane->row(y + i) + x);
    }
    for (const Plane* plane : source.subspan(channels(shape))) taps.push_back(plane->row(y + side / 2) + x + side / 2);
    return taps;
}

Planes enlarge_groups(const Planes& source, const Planes& hints, const Shape& shape, const GroupEnlarger& enlarge_group,
                      Channels channels_are) {
    const int width = shape.scale * (source[0].width() - 2 * halo(shape)),
              height = shape.scale * (source[0].height() - 2 * halo(shape));
    const bool follows = channels_are == Channels::rgb && is_usual(shape);
    Planes result;
    while (result.size() < source.size()) {
        const size_t first = result.size(), together = first == 0 && follows ? 3 : channels(shape);
        std::vector<const Plane*> group;
        for (const Plane& plane : std::span(source).subspan(first, together)) group.push_back(&plane);
        // The limiter would hold such a tile flat, after all the work.
        if (shape.form != Form::paper && std::ranges::all_of(group, is_flat)) {
            for (const Plane* plane : group) result.emplace_back(width, height, (*plane)[0]);
            continue;
        }
        for (int i = 0; i < hint_count(shape); ++i) group.push_back(&hints.at(i));
        for (size_t c = 0; c < together; ++c) result.emplace_back(width, height, Plane::Unset{});
        enlarge_group(group, std::span(result).last(together));
    }
    return result;
}

Runner cpu_runner(const Model& model, const Kernels& kernels, Shortcuts shortcuts) {
    if (inner_halo(model.shape) == 0) {
        const bool in_integers = shortcuts.products == Products::fast && model.shape.form == Form::centred &&
                                 IntegerModel::suits(model, kernels);
        return [&model, &kernels, shortcuts,
                integers = in_integers ? std::make_shared<const IntegerModel>(model, kernels) : nullptr](
                   const Planes& source, const Planes& hints) {
            return enlarge_groups(source, hints, model.shape, Strips(model, kernels, integers.get()),
                                  shortcuts.channels);
        };
    }
    return [&model, maps = std::make_shared<const Maps>(model, kernels)](const Planes& source, const Planes& hints) {
        return enlarge_groups(source, hints, model.shape, std::cref(*maps));
    };
}

}  // namespace texup
