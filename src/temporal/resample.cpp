#include "temporal/resample.hpp"

#include <numeric>

#include "image/filter.hpp"

namespace texup::temporal {

const LanczosTable lanczos_table = []() noexcept {
    LanczosTable table{};
    for (int phase = 0; phase <= lanczos_phases; ++phase) {
        std::array<double, 6> taps{};
        for (int i = 0; i < 6; ++i) taps[i] = response(Filter::lanczos, i - 2 - 1.0 * phase / lanczos_phases);
        const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
        for (int i = 0; i < 6; ++i) std::ranges::fill(table.weights[phase][i], static_cast<float>(taps[i] / sum));
    }
    return table;
}();

std::array<float, 6> lanczos_taps(float fraction) {
    const auto& weights =
        lanczos_table
            .weights[static_cast<int>(fraction * lanczos_phases + 0.5F)];  // NOLINT(bugprone-incorrect-roundings)
    return {weights[0][0], weights[1][0], weights[2][0], weights[3][0], weights[4][0], weights[5][0]};
}

std::vector<Tap> taps_along(int samples, int pixels, float jitter, bool jittered) {
    const double zoom = 1.0 * pixels / samples;
    // A Gaussian with the variance of a box one pixel wide.
    const auto weight = [&](double distance) { return std::exp(-6 * distance * distance * zoom * zoom); };
    std::vector<Tap> taps(pixels);
    for (int i = 0; i < pixels; ++i) {
        // Rounding must not put two pixels more than a sample apart.
        const double at = (i + 0.5) / zoom - 0.5 + std::round(jitter * 0x1p24) * 0x1p-24, first = std::floor(at),
                     second = at - first;
        Tap& tap = taps[i];
        tap.first = static_cast<float>(first);
        tap.nearest = static_cast<float>(std::clamp(std::round(at), 0.0, samples - 1.0));
        tap.second = static_cast<float>(second);
        tap.narrow = static_cast<float>(jittered ? weight(1 - second) / (weight(second) + weight(1 - second)) : second);
        tap.offset = static_cast<float>((std::round(at) - at) * zoom);
        std::ranges::copy(lanczos_taps(tap.second), tap.lanczos);
    }
    return taps;
}

}  // namespace texup::temporal
