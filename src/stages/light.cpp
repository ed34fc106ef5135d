#include <limits>
#include "stages/stages.hpp"

namespace texup {
namespace {

void fill_dips(const Plane& source, Plane& result) {
    const int scale = result.width() / (source.width() - 2);
    for (int y = 0; y < result.height(); ++y) {
        for (int x = 0; x < source.width() - 2; ++x) {
            Range around;
            for (int i = 0; i < 9; ++i) around.include(source.at(x + i % 3, y / scale + i / 3));
            std::for_each_n(&result.at(x * scale, y), scale,
                            [&](float& value) { value = std::max(value, around.low); });
        }
    }
}

}  // namespace

// The network knows display values. A square root is close to their curve, and suits light of any strength.
Stage keep_light(int colors, Depth depth, bool may_dip) {
    const auto compress = [colors](Tile& source) {
        for (Plane& plane : std::span(source.planes).first(colors)) {
            for (float& value : plane.values()) value = std::copysign(std::sqrt(std::abs(value)), value);
        }
    };
    const float largest = depth == Depth::f16 ? 65504 : std::numeric_limits<float>::max();
    const auto expand = [=](const Tile& source, Tile& result) {
        for (int c = 0; c < colors; ++c) {
            for (float& value : result.planes[c].values())
                value = std::clamp(value * std::abs(value), -largest, largest);
            if (!may_dip) fill_dips(source.planes[c], result.planes[c]);
            keep_means(source.planes[c], result.planes[c]);
        }
    };
    return {.before = compress, .after = expand, .context = 1};
}

}  // namespace texup
