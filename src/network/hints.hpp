#pragma once

#include "image/compression.hpp"
#include "image/edge.hpp"
#include "image/plane.hpp"

namespace texup {

// The deep form's hints for `rect` of an image. Where that wraps, the grid of blocks starts again.
Planes hint_planes(const Compression& compression, bool is_data, Rect rect, Size image, Edges edges);

}  // namespace texup
