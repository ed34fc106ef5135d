#pragma once

#include "metrics/pair.hpp"

namespace texup {

// The mean FLIP error of two RGB pictures: sRGB values, or linear light if `hdr`. With `map`, a one-channel image of
// their size, it raises each texel of that to its error.
double flip(const Pair& pair, bool hdr, Image* map = nullptr);

}  // namespace texup
