#pragma once

#include "temporal/frame.hpp"

namespace texup::temporal {

// What was in front at each pixel of the frame before, rebuilt from this frame's depth and motion as in FSR 2. Both
// depths of a test are then from one frame, so neither a camera that moves forward nor a missed wire sets it off.
class Occluders {
public:
    void rebuild(const Grid<Geometry>& geometry);

    const Grid<Geometry>& nearest() const { return nearest_; }

private:
    Grid<Geometry> nearest_;
};

}  // namespace texup::temporal
