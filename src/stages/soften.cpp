#include "image/filter.hpp"
#include "stages/stages.hpp"

namespace texup {

Stage soften() {
    const auto mix = [](const Tile& source, Tile& result) {
        constexpr float bilinear_share = 0.35F;
        for (size_t c = 0; c < result.planes.size(); ++c) {
            const Plane soft = enlarge(source.planes[c], Filter::bilinear, result.whole.width / source.whole.width);
            Plane& plane = result.planes[c];
            for (size_t i = 0; i < plane.size(); ++i) plane[i] += bilinear_share * (soft[i] - plane[i]);
        }
    };
    return {.after = mix, .context = halo(Filter::bilinear)};
}

}  // namespace texup
