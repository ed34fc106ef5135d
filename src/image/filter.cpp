#include "image/filter.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace texup {

double response(Filter filter, double distance) {
    const double x = std::abs(distance);
    switch (filter) {
        case Filter::nearest: return x < 0.5 ? 1 : 0;
        case Filter::bilinear: return std::max(1 - x, 0.0);
        case Filter::bicubic:
            return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
        case Filter::lanczos: break;
    }
    const double angle = std::numbers::pi * x;
    return x == 0 ? 1 : x < 3 ? 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle) : 0;
}

namespace {

// Weights that sum to 1, for `count` texels of which the first lies at `first` and the rest `step` apart.
std::vector<float> taps(Filter filter, int count, double first, double step) {
    std::vector<double> weights(count);
    for (int i = 0; i < count; ++i) weights[i] = response(filter, first + i * step);
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    std::vector<float> result(count);
    for (int i = 0; i < count; ++i) result[i] = static_cast<float>(weights[i] / sum);
    return result;
}

}  // namespace

void convolve(const float* source, ptrdiff_t step, std::span<const float> weights, std::span<float> target) {
    const float* middle = source + std::ssize(weights) / 2 * step;
    std::copy_n(middle, target.size(), target.begin());
    for (const float weight : weights) {
        if (weight != 0) {
            for (size_t x = 0; x < target.size(); ++x) target[x] += weight * (source[x] - middle[x]);
        }
        source += step;
    }
}

Plane enlarge(const Plane& source, Filter filter, int scale) {
    const int margin = halo(filter);
    const int width = source.width() - 2 * margin, height = source.height() - 2 * margin;
    Plane wide(width * scale, source.height()), result(width * scale, height * scale);
    std::vector<std::vector<float>> phases(scale);
    for (int phase = 0; phase < scale; ++phase) {
        phases[phase] = taps(filter, 2 * margin + 1, 0.5 - margin - (phase + 0.5) / scale, 1);
    }
    std::vector<float> row(width);
    for (int y = 0; y < source.height(); ++y) {
        for (int phase = 0; phase < scale; ++phase) {
            convolve(source.row(y), 1, phases[phase], row);
            for (int x = 0; x < width; ++x) wide.at(x * scale + phase, y) = row[x];
        }
    }
    for (int y = 0; y < result.height(); ++y) {
        convolve(wide.row(y / scale), wide.width(), phases[y % scale],
                 {result.row(y), static_cast<size_t>(wide.width())});
    }
    return result;
}

}  // namespace texup
