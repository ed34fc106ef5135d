#include "image/resample.hpp"
#include <cmath>
#include <numeric>
#include "base/parallel.hpp"

namespace texup {
namespace {

Plane combined_rows(const Plane& source, int top, const Taps& taps) {
    Plane result(source.width(), static_cast<int>(taps.first.size()));
    for (int y = 0; y < result.height(); ++y) {
        convolve(source.row(taps.first[y] - top), source.width(),
                 std::span(taps.weights).subspan(static_cast<size_t>(y) * taps.count, taps.count),
                 {result.row(y), static_cast<size_t>(source.width())});
    }
    return result;
}

}  // namespace

Taps::Taps(Filter filter, int source, int result, int from, int size) {
    const double ratio = static_cast<double>(source) / result, stretch = std::max(ratio, 1.0);
    const double radius = filter == Filter::nearest ? (ratio + 1) / 2 : halo(filter) * stretch;
    count = static_cast<int>(std::ceil(2 * radius - 1e-9));
    std::vector<double> exact(count);
    for (int i = from; i < from + size; ++i) {
        // In whole periods first, so that a texel and its twin across a seam get the same weights.
        const int period = result / std::gcd(source, result), phase = address(i, period, Edge::wrap);
        const double centre = (phase + 0.5) * ratio - 0.5;
        const int start = static_cast<int>(std::floor(centre - radius + 1e-9)) + 1;
        first.push_back(start + (i - phase) / period * (source / (result / period)));
        for (int k = 0; k < count; ++k) {
            const double distance = std::abs(start + k - centre);
            exact[k] = filter == Filter::nearest ? std::clamp(radius - distance, 0.0, std::min(ratio, 1.0))
                                                 : response(filter, distance / stretch);
        }
        const double sum = std::accumulate(exact.begin(), exact.end(), 0.0);
        for (const double weight : exact) weights.push_back(static_cast<float>(weight / sum));
    }
}

// Both passes run down the columns, which vectorises.
Plane resampled(const Plane& source, Rect rect, const Taps& x, const Taps& y) {
    return transposed(combined_rows(transposed(combined_rows(source, rect.y, y)), rect.x, x));
}

Image reduced(const Image& image, Filter filter, Size size, Edges edges) {
    const int width = size.width, height = size.height;
    constexpr int band = 32;
    Image result(image.resized(width, height));
    const Taps across(filter, image.width, width, 0, width);
    parallel_for((height + band - 1) / band, [&](int index) {
        const Taps down(filter, image.height, height, index * band, std::min(band, height - index * band));
        const Rect rect = footprint(across, down);
        Planes planes = load(image, rect, edges);
        for (Plane& plane : planes) {
            plane = resampled(plane, rect, across, down);
            if (is_float(image.depth)) continue;
            // A quarter of all box averages are ties. Rounding them to even keeps the mean.
            const float top = image.depth == Depth::u8 ? 255 : 65535, grain = image.depth == Depth::u8 ? 1024 : 16;
            for (float& value : plane.values()) value = std::rint(std::rint(value * top * grain) / grain) / top;
        }
        store(planes, result, 0, index * band);
    });
    return result;
}

}  // namespace texup
