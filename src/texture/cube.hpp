#pragma once

#include "image/image.hpp"

namespace texup {

// What lies past a square face's left, right, top and bottom. Row d of each is the line d texels out, and runs as the
// face's own x or y does. One with no rows is not known.
using Borders = std::array<Image, 4>;

// The faces are in Direct3D's order and orientation: +X, -X, +Y, -Y, +Z, -Z.
Borders cube_borders(const std::array<const Image*, 6>& faces, int face);

// The same for faces in any order and orientation: each side gets the one that continues it, if any does.
std::vector<Borders> matched_borders(std::span<const Image* const> faces);

// As load(), but from the borders where they are known.
Planes load_face(const Image& face, const Borders& borders, Rect rect, Edges edges);

}  // namespace texup
