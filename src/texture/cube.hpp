#pragma once

#include "image/image.hpp"

namespace texup {

// Enough for the widest window at any scale, with bleeding before it.
constexpr int cube_border = 16;

// A square face with a border of `cube_border` texels from its neighbours. The faces are in Direct3D's order and
// orientation: +X, -X, +Y, -Y, +Z, -Z.
Image with_neighbours(const std::array<const Image*, 6>& faces, int face);

}  // namespace texup
