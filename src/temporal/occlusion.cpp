#include "temporal/occlusion.hpp"

#include "temporal/resample.hpp"

namespace texup::temporal {

void Occluders::rebuild(const Grid<Geometry>& geometry) {
    nearest_.resize(geometry.width, geometry.height);
    std::vector<std::pair<float, float>> reach(geometry.height,
                                               {HUGE_VALF, -HUGE_VALF});  // the rows that each lands on
    for_each_cell(geometry, [&](int x, int y) {
        nearest_(x, y).depth = HUGE_VALF;
        const float row = static_cast<float>(y) + geometry(x, y).motion.y();
        reach[y] = {std::min(reach[y].first, row), std::max(reach[y].second, row)};
    });
    // Each thread writes rows of its own, and reads in one order, so ties always fall the same way.
    const int band = (geometry.height + thread_count() - 1) / thread_count();
    parallel_for(thread_count(), [&](int index) {
        const int top = index * band, bottom = std::min(top + band, geometry.height);
        for (int y = 0; y < geometry.height; ++y) {
            if (reach[y].second < static_cast<float>(top - 1) || reach[y].first > static_cast<float>(bottom)) continue;
            for (int x = 0; x < geometry.width; ++x) {
                const Geometry sample = geometry(x, y);
                const Spot spot(point(x, y) + sample.motion);
                for (int v = std::max(spot.y, top); v < std::min(spot.y + 1 + (spot.down > 0), bottom); ++v) {
                    for (int u = std::max(spot.x, 0); u < std::min(spot.x + 1 + (spot.right > 0), geometry.width);
                         ++u) {
                        if (sample.depth < nearest_(u, v).depth) nearest_(u, v) = sample;
                    }
                }
            }
        }
    });
}

float Occluders::uncovered(const Geometry& sample, int x, int y) const {
    const Spot spot(point(x, y) + sample.motion + 0.5F);
    if (!nearest_.contains(spot.x, spot.y)) return 0;
    const Geometry& front = nearest_(spot.x, spot.y);
    if (front.depth >= sample.depth) return 0;
    // Neighbours on one slanted surface differ a little too.
    return std::clamp((front.motion - sample.motion).abs().maxCoeff() - 0.1F, 0.0F, 1.0F);
}

}  // namespace texup::temporal
