#pragma once

#include "api/texup/types.hpp"
#include "image/image.hpp"

namespace texup {

constexpr auto names(Filter) { return std::array{"nearest", "bilinear", "bicubic", "lanczos"}; }

// How many source texels the filter needs on each side of the one that it enlarges.
constexpr int halo(Filter filter) { return static_cast<int>(filter); }

// The weight of a texel at that distance.
double response(Filter filter, double distance);

// Enlarges all but a margin of halo(filter) texels.
Plane enlarge(const Plane& source, Filter filter, int scale);

// Antialiased, on stored values, mirrored at the border. An odd side loses its last row first.
Image halved(const Image& image, Filter filter);

}  // namespace texup
