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

// target[x] is the weighted sum of source[x], source[x + step], ... Summing differences from the middle texel keeps
// a flat area exact.
void convolve(const float* source, ptrdiff_t step, std::span<const float> weights, std::span<float> target);

}  // namespace texup
