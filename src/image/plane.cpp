#include "image/plane.hpp"

#include <algorithm>

namespace texup {

std::vector<Rect> tiles_of(Rect area, int side) {
    std::vector<Rect> tiles;
    for (int y = 0; y < area.height; y += side) {
        for (int x = 0; x < area.width; x += side) {
            tiles.push_back({area.x + x, area.y + y, std::min(side, area.width - x), std::min(side, area.height - y)});
        }
    }
    return tiles;
}

Plane trimmed(const Plane& plane, int margin) {
    Plane result(plane.width() - 2 * margin, plane.height() - 2 * margin);
    for (int y = 0; y < result.height(); ++y) {
        std::copy_n(plane.row(y + margin) + margin, result.width(), result.row(y));
    }
    return result;
}

Planes trimmed(Planes planes, int margin) {
    if (margin == 0) return planes;
    for (Plane& plane : planes) plane = trimmed(plane, margin);
    return planes;
}

}  // namespace texup
