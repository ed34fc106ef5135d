#include "stages/stages.hpp"

namespace texup {
namespace {

// With the mean of its finite neighbours in place of each NaN or infinity.
Plane mended(const Plane& plane) {
    Plane result = plane;
    for (int y = 1; y + 1 < plane.height(); ++y) {
        for (int x = 1; x + 1 < plane.width(); ++x) {
            if (std::isfinite(plane.at(x, y))) continue;
            double sum = 0;
            int count = 0;
            for (int i = 0; i < 9; ++i) {
                const float value = plane.at(x + i % 3 - 1, y + i / 3 - 1);
                sum += std::isfinite(value) ? value : 0;
                count += std::isfinite(value);
            }
            result.at(x, y) = static_cast<float>(sum / std::max(count, 1));
        }
    }
    return result;
}

}  // namespace

Stage keep_non_finite() {
    return {.before = [](Tile& source) { std::ranges::transform(source.planes, source.planes.begin(), mended); },
            .margin = 1,
            .after =
                [](const Tile& source, Tile& result) {
                    for (size_t c = 0; c < source.planes.size(); ++c) {
                        const Plane own = repeated(source.planes[c], source, result);
                        for (size_t i = 0; i < own.size(); ++i)
                            result.planes[c][i] = std::isfinite(own[i]) ? result.planes[c][i] : own[i];
                    }
                }};
}

}  // namespace texup
