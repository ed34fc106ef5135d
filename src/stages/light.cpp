#include <limits>
#include "stages/stages.hpp"

namespace texup {

// The network knows display values. A square root is close to their curve, and suits light of any strength.
Stage keep_light(int colors, Depth depth) {
    const auto compress = [colors](Tile& source) {
        for (Plane& plane : std::span(source.planes).first(colors)) {
            for (float& value : plane.values()) value = std::copysign(std::sqrt(std::abs(value)), value);
        }
    };
    const float largest = depth == Depth::f16 ? 65504 : std::numeric_limits<float>::max();
    const auto expand = [colors, largest](const Tile& source, Tile& result) {
        for (int c = 0; c < colors; ++c) {
            for (float& value : result.planes[c].values())
                value = std::clamp(value * std::abs(value), -largest, largest);
            keep_means(source.planes[c], result.planes[c]);
        }
    };
    return {.before = compress, .after = expand, .context = 1};
}

}  // namespace texup
