#pragma once

#include "metrics/lpips.hpp"
#include "train/dataset.hpp"

namespace texup {

// One crop's loss. Adds its derivative by `output` to `gradient`. `lpips` is needed if the objective uses it.
double crop_loss(const Crop& crop, const Planes& output, int scale, const Objective& objective, const Lpips* lpips,
                 Planes& gradient);

}  // namespace texup
