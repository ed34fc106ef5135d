#include <algorithm>

#include "stages/stages.hpp"

namespace texup {
namespace {

// Takes `from` to `to`, and leaves 0 and 1.
void bend_alpha(Plane& alpha, float from, float to) {
    for (float& value : alpha.values())
        value = value < from ? value * (to / from) : 1 - (1 - value) * ((1 - to) / (1 - from));
}

}  // namespace

Stage keep_cutoff(int channel, float cutoff) {
    // Half-way between two 8-bit values, so that rounding takes no texel across it.
    const float pivot = (std::clamp(std::ceil(cutoff * 255), 1.0F, 255.0F) - 0.5F) / 255;
    return {.before = [=](Tile& source) { bend_alpha(source.planes[channel], pivot, 0.5F); },
            .after = [=](const Tile&, Tile& result) { bend_alpha(result.planes[channel], 0.5F, pivot); }};
}

}  // namespace texup
