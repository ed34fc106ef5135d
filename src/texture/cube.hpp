#pragma once

#include "image/image.hpp"

namespace texup {

// As load() from a square face, but past its border come its neighbours. The faces are in Direct3D's order and
// orientation: +X, -X, +Y, -Y, +Z, -Z.
Planes load_face(const std::array<const Image*, 6>& faces, int face, Rect rect);

}  // namespace texup
