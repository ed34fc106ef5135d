#pragma once

#include "temporal/grid.hpp"

namespace texup::temporal {

// The colours round a thin feature. The history may keep them for some frames in which the samples miss it.
struct Lock {
    Bounds bounds{Light::Constant(HUGE_VALF), Light::Constant(-HUGE_VALF)};
    int frames_left = 0;
};

// How far a sample stands out from both of its neighbours, across or down.
inline float ridge_height(const Grid<Light>& color, int x, int y) {
    const Light& own = color(x, y);
    const auto beyond = [&](const Light& a, const Light& b) -> Light {
        return (own - own.max(a.min(b)).min(a.max(b))).abs();
    };
    const auto [left, right] = neighbours(x, color.width);
    const auto [above, below] = neighbours(y, color.height);
    const Light across = beyond(color(left, y), color(right, y));
    const Light down = beyond(color(x, above), color(x, below));
    return brightness(across.max(down));
}

// The lock for the next frame, given the samples' bounds and the highest ridge among them. A texture's own grain must
// not push out a wire's lock.
inline Lock renewed(const Lock& lock, const Bounds& seen, float ridge) {
    // A still wire is hit within 4 frames. One that moves in step with the jitter takes longer.
    constexpr int life = 16;
    const float size = seen.size();
    const bool holds = lock.frames_left > 1;
    if (ridge > 0.3F * size && (!holds || size > 0.6F * lock.bounds.size())) return {seen, life};
    return holds ? Lock{lock.bounds, lock.frames_left - 1} : Lock{};
}

}  // namespace texup::temporal
