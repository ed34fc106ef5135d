// Times coherent samples of a 1024² RGB texture on one thread: with the cache, without it, and by a bicubic filter.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

#include "api/texup/texup.hpp"
#include "base/random.hpp"

namespace {

using namespace texup;
constexpr int side = 1024;

// Catmull-Rom from the stored texels, wrapped.
Color bicubic(const std::vector<uint8_t>& texels, float u, float v) {
    const auto taps = [](float position, int& first) {
        const float t = position - std::floor(position);
        first = static_cast<int>(std::floor(position)) - 1;
        return std::array{((2 - t) * t - 1) * t / 2, ((3 * t - 5) * t * t + 2) / 2, ((4 - 3 * t) * t + 1) * t / 2,
                          (t - 1) * t * t / 2};
    };
    int left = 0, top = 0;
    const std::array across = taps(u * side - 0.5F, left), down = taps(v * side - 0.5F, top);
    Color sum{0, 0, 0, 1};
    for (int i = 0; i < 16; ++i) {
        const uint8_t* texel = &texels[3 * (((top + i / 4) & (side - 1)) * side + ((left + i % 4) & (side - 1)))];
        for (int c = 0; c < 3; ++c) sum[c] += across[i % 4] * down[i / 4] * (1.0F / 255) * static_cast<float>(texel[c]);
    }
    return sum;
}

// Row by row over a picture in which an enlarged texel is `zoom` pixels wide.
template <class Sample>
double nanoseconds(int rows, float zoom, Sample sample) {
    constexpr int columns = 1920;
    double best = HUGE_VAL;
    volatile float kept = 0;
    for (int run = 0; run < 3; ++run) {
        const auto start = std::chrono::steady_clock::now();
        const float step = 1 / (2 * side * zoom);
        for (int y = 0; y < rows; ++y) {
            for (int x = 0; x < columns; ++x) {
                const Color color = sample(static_cast<float>(x) * step, static_cast<float>(y + run * rows) * step);
                kept = kept + color[0] + color[1] + color[2];
            }
        }
        best =
            std::min(best, std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
                               rows / columns);
    }
    return best;
}

}  // namespace

int main() try {
    Random random(1);
    std::vector<uint8_t> texels(size_t{3} * side * side);
    std::ranges::generate(texels, [&] { return random.below(256); });
    Options options;
    const Sampler cached({texels.data(), side, side, 3}, options);
    options.cache = false;
    const Sampler uncached({texels.data(), side, side, 3}, options);
    for (const float zoom : {1.0F, 2.0F, 4.0F}) {
        const double ours = nanoseconds(640, zoom, [&](float u, float v) { return cached.sample(u, v); });
        const double without = nanoseconds(8, zoom, [&](float u, float v) { return uncached.sample(u, v); });
        const double filter = nanoseconds(640, zoom, [&](float u, float v) { return bicubic(texels, u, v); });
        fmt::print(
            "{} pixels to a texel: {:.0f} ns, {:.0f}× as fast as without the cache, {:.1f}× a bicubic sample's time\n",
            zoom, ours, without / ours, ours / filter);
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
