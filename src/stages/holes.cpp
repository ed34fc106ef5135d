#include "stages/stages.hpp"

namespace texup {
namespace {

bool is_hole(float value, const Holes& holes) { return !std::isfinite(value) || value == holes.no_data; }

}  // namespace

Stage keep_holes(const std::vector<Holes>& channels) {
    const auto fill = [channels](Tile& source) {
        for (size_t c = 0; c < channels.size(); ++c) {
            Plane& plane = source.planes[c];
            Plane known(plane.width(), plane.height(), 1);
            for (size_t i = 0; i < plane.size(); ++i) {
                if (!is_hole(plane[i], channels[c])) continue;
                plane[i] = channels[c].fill;
                known[i] = 0;
            }
            bleed({&plane, 1}, known);
        }
    };
    const auto put_back = [channels](const Tile& source, Tile& result) {
        for (size_t c = 0; c < channels.size(); ++c) {
            const Plane own = repeated(source.planes[c], source, result);
            for (size_t i = 0; i < own.size(); ++i)
                result.planes[c][i] = is_hole(own[i], channels[c]) ? own[i] : result.planes[c][i];
        }
    };
    return {.before = fill, .margin = bleed_reach, .after = put_back};
}

}  // namespace texup
