#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "image/plane.hpp"
#include "network/model.hpp"

// docs/models.md's arithmetic in plain doubles, one patch at a time. It shares no code with the kernels.
namespace texup::oracle {

using Values = std::vector<double>;

inline Values linear(const Model& model, size_t index, const Values& input) {
    const Layer& layer = model.layers[index];
    Values output(layer.outputs);
    for (size_t o = 0; o < output.size(); ++o) {
        if (model.shape.form == Form::paper) output[o] = model.weights[layer.bias_offset() + o];
        for (size_t i = 0; i < input.size(); ++i)
            output[o] += model.weights[layer.offset + o * input.size() + i] * input[i];
    }
    return output;
}

inline Values relu(Values values) {
    for (double& value : values) value = std::max(value, 0.0);
    return values;
}

inline Values network(const Model& model, const Values& input) {
    const bool paper = model.shape.form == Form::paper;
    Values h = paper ? linear(model, 0, input) : relu(linear(model, 0, input));
    for (size_t block = 0; block < static_cast<size_t>(model.shape.blocks); ++block) {
        const Values change = linear(model, 2 * block + 2, relu(linear(model, 2 * block + 1, h)));
        for (size_t i = 0; i < h.size(); ++i) h[i] = std::clamp(h[i] + change[i], 0.0, paper ? 1 : HUGE_VAL);
    }
    return linear(model, model.layers.size() - 1, h);
}

inline double base_weight(Base base, double distance) {
    const double d = std::abs(distance);
    if (base == Base::bicubic)
        return d < 1 ? 1.5 * d * d * d - 2.5 * d * d + 1 : d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
    return base == Base::bilinear ? std::max(1 - d, 0.0) : 0;
}

inline Values window(const Plane& plane, int x, int y, int side) {
    Values values;
    for (int v = -side / 2; v <= side / 2; ++v) {
        for (int u = -side / 2; u <= side / 2; ++u) values.push_back(plane.at(x + u, y + v));
    }
    return values;
}

// (right, down) points from the texel towards the quarter of it that is being made.
inline double limited(const Plane& plane, int x, int y, int right, int down, double base, double change) {
    const auto at = [&](int u, int v) -> double { return plane.at(x + u, y + v); };
    double bend = std::abs(at(1, 1) - at(-1, 1) - at(1, -1) + at(-1, -1));
    for (int i = -1; i <= 1; ++i)
        bend +=
            std::abs(at(i - 1, 0) - 2 * at(i, 0) + at(i + 1, 0)) + std::abs(at(0, i - 1) - 2 * at(0, i) + at(0, i + 1));
    const auto [least, most] = std::minmax({at(0, 0), at(right, 0), at(0, down), at(right, down)});
    const double reach = std::min(std::max(bend / 2 - 1.0 / 16384, 0.0), 2 * (most - least));
    double low = base - reach, high = base + reach;
    Values inner = window(plane, x, y, 3), star = inner;
    star.insert(star.end(), {at(-2, -2), at(0, -2), at(2, -2), at(-2, 0), at(2, 0), at(-2, 2), at(0, 2), at(2, 2)});
    for (Values ranked : {inner, star}) {
        std::ranges::sort(ranked);
        low = std::max(low, 3 * ranked[0] - 2 * ranked[2]);
        high = std::min(high, 3 * ranked.back() - 2 * ranked[ranked.size() - 3]);
    }
    return std::min(high, std::max(low, base + change));
}

// The 2×2 that replaces texel (x, y): four values for each plane, of which there are as many as the model takes.
inline Values patch(const Model& model, std::span<const Plane> planes, int x, int y) {
    const bool centred = model.shape.form == Form::centred;
    Values input;
    for (const Plane& plane : planes) {
        const Values values = window(plane, x, y, model.shape.window);
        const double mean =
            centred ? std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()) : 0;
        for (const double value : values) input.push_back(value - mean);
    }
    Values output = network(model, input);
    for (size_t i = 0; i < output.size(); ++i) {
        const Plane& plane = planes[i / 4];
        const double right = i % 2 == 0 ? -0.25 : 0.25, down = i % 4 < 2 ? -0.25 : 0.25;
        double base = 0;
        for (int v = -2; v <= 2; ++v) {
            for (int u = -2; u <= 2; ++u)
                base += plane.at(x + u, y + v) * base_weight(model.shape.base, u - right) *
                        base_weight(model.shape.base, v - down);
        }
        output[i] =
            centred ? limited(plane, x, y, right < 0 ? -1 : 1, down < 0 ? -1 : 1, base, output[i]) : base + output[i];
    }
    return output;
}

// The largest difference between `result` and the enlargement of `source` less its halo. NaN if any is.
inline double largest_error(const Model& model, const Planes& source, const Planes& result) {
    const int margin = halo(model.shape);
    const size_t together = channels(model.shape);
    double largest = 0;
    for (size_t first = 0; first < source.size(); first += together) {
        for (const Rect& texel : tiles_of({0, 0, result[0].width() / 2, result[0].height() / 2}, 1)) {
            const Values wanted =
                patch(model, std::span(source).subspan(first, together), texel.x + margin, texel.y + margin);
            for (int i = 0; i < std::ssize(wanted); ++i) {
                const double error =
                    std::abs(wanted[i] - result[first + i / 4].at(2 * texel.x + i % 2, 2 * texel.y + i / 2 % 2));
                if (std::isnan(error) || error > largest) largest = error;
            }
        }
    }
    return largest;
}

inline Planes noise(int width, int height, int count, Random& random) {
    Planes planes(count, Plane(width, height));
    for (Plane& plane : planes) std::ranges::generate(plane.values(), [&] { return random.between(0, 1); });
    return planes;
}

inline Model random_model(const Shape& shape, Random& random) {
    Model model(shape);
    for (const Layer& layer : model.layers) {
        const float bound = 1.5F / std::sqrt(static_cast<float>(layer.inputs));
        for (size_t i = layer.offset; i < layer.end(); ++i) model.weights[i] = random.between(-bound, bound);
    }
    return model;
}

}  // namespace texup::oracle
