#include "temporal/occlusion.hpp"

#include <cmath>
#include <span>

namespace texup::temporal {

void Occluders::rebuild(const Grid<Geometry>& geometry) {
    nearest_.resize(geometry.width, geometry.height);
    std::vector<std::pair<float, float>> reach(geometry.height);  // the rows that each lands on
    parallel_bands(geometry.height, frame_band, [&](int top, int bottom) {
        for (int y = top; y < bottom; ++y) {
            Light least = Light::Constant(HUGE_VALF), most = -least;
            for (const Geometry& sample : std::span(&geometry(0, y), geometry.width)) {
                least = least.min(Light::Map(sample.motion.data()));
                most = most.max(Light::Map(sample.motion.data()));
            }
            reach[y] = {static_cast<float>(y) + least[1], static_cast<float>(y) + most[1]};
        }
    });
    // Each thread writes rows of its own, and reads in one order, so ties always fall the same way.
    const int band = (geometry.height + thread_count() - 1) / thread_count();
    parallel_for(thread_count(), [&](int index) {
        const int top = index * band, bottom = std::min(top + band, geometry.height), width = geometry.width;
        for (int y = 0, cleared = top; y < geometry.height; ++y) {
            // Rows are cleared just before they are needed, so that they are in the cache then.
            const float last =
                std::min(std::max(reach[y].second, static_cast<float>(y)) + 1, static_cast<float>(bottom - 1));
            for (; static_cast<float>(cleared) <= last; ++cleared)
                std::fill_n(&nearest_(0, cleared), width, Geometry{Point::Zero(), HUGE_VALF, 0});
            if (reach[y].second < static_cast<float>(top - 1) || reach[y].first > static_cast<float>(bottom)) continue;
            with_wide_code([&, y] {
                Geometry* const cells = nearest_.cells.data();
                const Geometry* const row = &geometry(0, y);
                for (int x = 0; x < width; ++x) {
                    const Geometry sample = row[x];
                    const auto cover = [&](int u, int v) {
                        if (u < 0 || u >= width || v < top || v >= bottom) return;
                        Geometry& cell = cells[ptrdiff_t{v} * width + u];
                        if (sample.depth < cell.depth) cell = sample;
                    };
                    const Point at = point(x, y) + sample.motion;
                    const int left = static_cast<int>(std::floor(at.x())), right = static_cast<int>(std::ceil(at.x())),
                              above = static_cast<int>(std::floor(at.y())), below = static_cast<int>(std::ceil(at.y()));
                    cover(left, above), cover(right, above), cover(left, below), cover(right, below);
                }
            });
        }
    });
}

}  // namespace texup::temporal
