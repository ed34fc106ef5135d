#include "stages/stages.hpp"

namespace texup {
namespace {

void invert(Plane& plane) {
    for (float& value : plane.values()) value = 1 - value;
}

}  // namespace

Stage flip_green() {
    return {.before = [](Tile& source) { invert(source.planes[1]); },
            .after = [](const Tile&, Tile& result) { invert(result.planes[1]); }};
}

Stage average_greens() {
    return {.before = [](Tile& source) { invert(source.planes.emplace_back(Plane(source.planes[1]))); },
            .after =
                [](const Tile&, Tile& result) {
                    Plane &green = result.planes[1], &other = result.planes.back();
                    for (size_t i = 0; i < green.size(); ++i) green[i] += 0.5F * (1 - other[i] - green[i]);
                    result.planes.pop_back();
                }};
}

}  // namespace texup
