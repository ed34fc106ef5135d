#pragma once

#include "metrics/pair.hpp"

namespace texup {

// In dB, for a peak of 1. Identical pictures give infinity.
double psnr(const Pair& pair);

// How much 2×2 blocks show in the test picture: the mean step between blocks over the mean step inside them.
// Real textures give 1. Needs 3 texels a side.
double grid(const Pair& pair);

// Between the vectors of two normal maps, in degrees. A component is scale × value + offset.
double mean_angle(const Pair& pair, float scale, float offset);

struct Worst {
    double value;
    Rect place;
};

// The largest difference in any channel, in steps of 255.
Worst worst_texel(const Pair& pair);

// The PSNR of the worst tile of 32×32. Those at the right and the bottom overlap their neighbours, so all are full.
Worst worst_tile(const Pair& pair);

Worst worst_angle(const Pair& pair, float scale, float offset);

}  // namespace texup
