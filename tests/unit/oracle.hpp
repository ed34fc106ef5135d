#pragma once

#include <algorithm>
#include <cmath>
#include <map>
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

inline double bend(const Plane& plane, int x, int y) {
    const auto at = [&](int u, int v) -> double { return plane.at(x + u, y + v); };
    double sum = std::abs(at(1, 1) - at(-1, 1) - at(1, -1) + at(-1, -1));
    for (int i = -1; i <= 1; ++i)
        sum +=
            std::abs(at(i - 1, 0) - 2 * at(i, 0) + at(i + 1, 0)) + std::abs(at(0, i - 1) - 2 * at(0, i) + at(0, i + 1));
    return std::max(sum / 2 - 1.0 / 16384, 0.0);
}

inline double base_at(const Plane& plane, Base base, int x, int y, double right, double down) {
    double sum = 0;
    for (int v = -2; v <= 2; ++v) {
        for (int u = -2; u <= 2; ++u)
            sum += plane.at(x + u, y + v) * base_weight(base, u - right) * base_weight(base, v - down);
    }
    return sum;
}

inline Values features(const Shape& shape, std::span<const Plane> planes, int x, int y) {
    Values input;
    for (const Plane& plane : planes) {
        const Values values = window(plane, x, y, shape.window);
        const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
        for (const double value : values) input.push_back(shape.form == Form::paper ? value : value - mean);
    }
    return input;
}

// (right, down) points from the texel towards the quarter of it that is being made.
inline double limited(const Plane& plane, int x, int y, int right, int down, double base, double change) {
    const auto at = [&](int u, int v) -> double { return plane.at(x + u, y + v); };
    const auto [least, most] = std::minmax({at(0, 0), at(right, 0), at(0, down), at(right, down)});
    const double reach = std::min(bend(plane, x, y), 2 * (most - least));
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
    Values output = network(model, features(model.shape, planes, x, y));
    for (size_t i = 0; i < output.size(); ++i) {
        const Plane& plane = planes[i / 4];
        const double right = i % 2 == 0 ? -0.25 : 0.25, down = i % 4 < 2 ? -0.25 : 0.25;
        const double base = base_at(plane, model.shape.base, x, y, right, down);
        output[i] =
            centred ? limited(plane, x, y, right < 0 ? -1 : 1, down < 0 ? -1 : 1, base, output[i]) : base + output[i];
    }
    return output;
}

inline double spread(const Plane& plane, int x, int y, int side) {
    const auto [least, most] = std::ranges::minmax(window(plane, x, y, side));
    return most - least;
}

// The deep form, a texel at a time. It remembers each layer's values, or the work would grow ninefold with each.
class Deep {
public:
    Deep(const Model& model, const Planes& planes, const Planes& hints)
        : model_(model), planes_(planes), hints_(hints) {}

    Values patch(int x, int y) {
        const int scale = model_.shape.scale;
        Values output = after(model_.layers.size() - 1, x, y);
        for (int i = 0; i < std::ssize(output); ++i) {
            const Plane& plane = planes_[i / scale / scale];
            const double lost = 2 * hints_[0].at(x, y) + 0.03 * hints_[6].at(x, y);
            const double reach =
                std::min(3 * spread(plane, x, y, 3), 4 * bend(plane, x, y)) + std::min(lost, spread(plane, x, y, 5));
            const int column = i % scale, row = i / scale % scale;
            output[i] = base_at(plane, Base::bilinear, x, y, (column + 0.5) / scale - 0.5, (row + 0.5) / scale - 0.5) +
                        std::clamp(output[i], -reach, reach);
        }
        return output;
    }

private:
    const Values& after(size_t layer, int x, int y) {
        Values& known = known_[{layer, x, y}];
        if (!known.empty()) return known;
        Values input;
        if (layer == 0) {
            input = features(model_.shape, planes_, x, y);
            const double contrast = spread(planes_[1], x, y, 5);
            for (size_t i = 0; i < 10; ++i)
                input.push_back(hints_[i].at(x, y) * (i < 6 ? 1 : i < 9 ? 0.02 + contrast / 6 : contrast / 4));
            return known = linear(model_, 0, input);
        }
        for (int i = 0; i < 9; ++i)
            std::ranges::copy(after(layer - 1, x + i % 3 - 1, y + i / 3 - 1), std::back_inserter(input));
        if (layer + 1 == model_.layers.size()) return known = linear(model_, layer, input);
        known = linear(model_, layer, relu(input));
        std::ranges::transform(known, after(layer - 1, x, y), known.begin(), std::plus{});
        return known;
    }

    const Model& model_;
    const Planes &planes_, &hints_;
    std::map<std::tuple<size_t, int, int>, Values> known_;
};

// The largest difference between `result` and the enlargement of `source` less its halo. NaN if any is.
inline double largest_error(const Model& model, const Planes& source, const Planes& hints, const Planes& result) {
    const int margin = halo(model.shape), scale = model.shape.scale;
    const size_t together = channels(model.shape);
    Deep deep(model, source, hints);
    double largest = 0;
    for (size_t first = 0; first < source.size(); first += together) {
        for (const Rect& texel : tiles_of({0, 0, result[0].width() / scale, result[0].height() / scale}, 1)) {
            const int x = texel.x + margin, y = texel.y + margin;
            const Values wanted = model.shape.form == Form::deep
                                      ? deep.patch(x, y)
                                      : patch(model, std::span(source).subspan(first, together), x, y);
            for (int i = 0; i < std::ssize(wanted); ++i) {
                const Plane& plane = result[first + i / scale / scale];
                const double error =
                    std::abs(wanted[i] - plane.at(scale * texel.x + i % scale, scale * texel.y + i / scale % scale));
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

// Not such as a file gives, but enough to tell each from the others.
inline Planes random_hints(const Planes& source, Random& random) {
    Planes hints = noise(source[0].width(), source[0].height(), hint::count, random);
    for (float& value : hints[hint::jpeg].values()) value /= 20;
    return hints;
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
