#pragma once

#include "metrics/lpips.hpp"
#include "train/recipe.hpp"

namespace texup {

// One crop's loss. Adds its derivative by `output` to `gradient`. `lpips` is needed if the objective uses it.
double crop_loss(const Planes& target, const Planes& output, const Objective& objective, const Lpips* lpips,
                 Planes& gradient);

}  // namespace texup
