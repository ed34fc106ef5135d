#include "image/filter.hpp"

#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include "network/wide.hpp"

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

// As differences from the middle, so that a flat area stays exact. The sums stay in registers.
template <class Values, ptrdiff_t Count>
void convolve_run(const float* source, ptrdiff_t step, std::span<const float> weights, float* target) {
    constexpr ptrdiff_t lanes = sizeof(Values) / 4;
    const float* centre = source + std::ssize(weights) / 2 * step;
    Values middle[Count], sums[Count], value;
    for (ptrdiff_t i = 0; i < Count; ++i)
        std::memcpy(&value, centre + i * lanes, sizeof(value)), sums[i] = middle[i] = value;
    for (const float weight : weights) {
        if (weight != 0 && source != centre) {
            for (ptrdiff_t i = 0; i < Count; ++i)
                std::memcpy(&value, source + i * lanes, sizeof(value)), sums[i] += weight * (value - middle[i]);
        }
        source += step;
    }
    for (ptrdiff_t i = 0; i < Count; ++i) value = sums[i], std::memcpy(target + i * lanes, &value, sizeof(value));
}

}  // namespace

void convolve(const float* source, ptrdiff_t step, std::span<const float> weights, std::span<float> target) {
    using Eight = float __attribute__((vector_size(32)));
    with_wide_code([=] {
        size_t x = 0;
        for (; x + 32 <= target.size(); x += 32) convolve_run<Eight, 4>(source + x, step, weights, &target[x]);
        for (; x < target.size(); ++x) convolve_run<float, 1>(source + x, step, weights, &target[x]);
    });
}

Plane enlarge(const Plane& source, Filter filter, int scale) {
    const int margin = halo(filter);
    const int width = source.width() - 2 * margin, height = source.height() - 2 * margin;
    Plane wide(width * scale, source.height(), Plane::Unset{}), result(width * scale, height * scale, Plane::Unset{});
    std::vector<std::vector<float>> phases(scale);
    for (int phase = 0; phase < scale; ++phase) {
        phases[phase] = taps(filter, 2 * margin + 1, 0.5 - margin - (phase + 0.5) / scale, 1);
    }
    Plane rows(width, scale);
    for (int y = 0; y < source.height(); ++y) {
        for (int phase = 0; phase < scale; ++phase)
            convolve(source.row(y), 1, phases[phase], {rows.row(phase), static_cast<size_t>(width)});
        const auto weave = [from = rows.row(0), to = wide.row(y), count = ptrdiff_t{width}](auto phases_in_texel) {
            for (ptrdiff_t x = 0; x < count; ++x) {
                for (ptrdiff_t phase = 0; phase < phases_in_texel; ++phase)
                    to[x * phases_in_texel + phase] = from[phase * count + x];
            }
        };
        scale == 2   ? weave(std::integral_constant<int, 2>{})
        : scale == 4 ? weave(std::integral_constant<int, 4>{})
                     : weave(scale);
    }
    for (int y = 0; y < result.height(); ++y) {
        convolve(wide.row(y / scale), wide.width(), phases[y % scale],
                 {result.row(y), static_cast<size_t>(wide.width())});
    }
    return result;
}

}  // namespace texup
