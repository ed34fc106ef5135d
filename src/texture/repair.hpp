#pragma once

#include "texture/treatment.hpp"

// Steps round the kernel. Where one takes `source` and `result`, the source has a margin that the result lacks.
namespace texup {

// Puts the mean of its finite neighbours in place of each NaN or infinity. Needs a margin of 1.
Plane without_non_finite(const Plane& plane);

// The network knows display values. A square root is close to their curve, and suits light of any strength.
void compress_light(Plane& plane);
void expand_light(Plane& plane, Depth depth);  // to no more than `depth` holds

// Makes each 2×2 average to its source texel, with no value leaving the range round it.
void keep_energy(const Plane& source, Plane& result);

// Sets the length of each vector whose source texel has about that length. `source` has no margin.
void keep_length(const NormalLength& normal, const Planes& source, Planes& result);

// 0 where the colour is the key, and 1 elsewhere.
Plane key_coverage(std::span<const Plane> colors, const Key& key);

// Writes the key where `coverage` is under a half, and keeps every other texel off it.
void apply_key(std::span<Plane> colors, const Plane& coverage, const Key& key);

}  // namespace texup
