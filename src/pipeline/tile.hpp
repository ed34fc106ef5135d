#pragma once

#include "image/plane.hpp"

namespace texup {

// A part of a picture, a plane for each channel. It may reach past the border.
struct Tile {
    Rect rect;
    Size whole;  // the picture's
    Planes planes;

    // `part` lies within `rect`.
    Plane within(size_t channel, Rect part) const { return cropped(planes[channel], part.moved(-rect.x, -rect.y)); }
    void keep(Rect part);
};

// Where a picture of size `from` becomes one of size `to`, the source texel under the centre of a result's texel.
int under(int index, int to, int from);
Rect under(Rect rect, Size to, Size from);

// For each texel of `result`, the value under it in a plane that is laid out like those of `source`.
Plane repeated(const Plane& plane, const Tile& source, const Tile& result);

}  // namespace texup
