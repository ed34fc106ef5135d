#include "image/resample.hpp"
#include "stages/stages.hpp"

namespace texup {
namespace {

// The largest fourth difference near each texel, beyond what rounding explains. It is 0 wherever a cubic fits.
Plane roughness(const Plane& plane, float rounding) {
    const ptrdiff_t width = plane.width(), size = std::ssize(plane.values());
    Plane own(plane.width(), plane.height()), nearby = own;
    for (const ptrdiff_t step : {ptrdiff_t{1}, width}) {
        for (ptrdiff_t i = 2 * width; i < size - 2 * width; ++i) {
            const auto from = [&](ptrdiff_t steps) { return plane[i + steps * step] - plane[i]; };
            own[i] = std::max(own[i], std::abs(from(-2) + from(2) - 4 * (from(-1) + from(1))) - 8 * rounding);
        }
    }
    for (ptrdiff_t i = 2 * width; i < size - 2 * width; ++i)
        nearby[i] = std::max({own[i], own[i - 1], own[i + 1], own[i - width], own[i + width]}) / 2;
    return nearby;
}

}  // namespace

Stage keep_smooth(float rounding) {
    const auto limit = [rounding](const Tile& source, Tile& result) {
        const Taps across(Filter::bicubic, source.whole.width, result.whole.width, result.rect.x, result.rect.width),
            down(Filter::bicubic, source.whole.height, result.whole.height, result.rect.y, result.rect.height);
        for (size_t c = 0; c < result.planes.size(); ++c) {
            const Plane smooth = resampled(source.planes[c], source.rect, across, down);
            const Plane reach = repeated(roughness(source.planes[c], rounding), source, result);
            Plane& plane = result.planes[c];
            for (size_t i = 0; i < plane.size(); ++i)
                plane[i] = Range{smooth[i] - reach[i], smooth[i] + reach[i]}.clamp(plane[i]);
        }
    };
    return {.after = limit, .context = 3};
}

}  // namespace texup
