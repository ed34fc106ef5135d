#pragma once

#include <span>

#include "network/model.hpp"
#include "network/safetensors.hpp"
#include "train/recipe.hpp"

namespace texup {

// What an optimizer remembers, by name, so that a checkpoint can hold it as it is. Empty at the start.
using OptimizerState = std::map<std::string, Tensor>;

// Moves the weights by one step, the first of which is step 1.
void optimize(Network& model, std::span<const float> gradient, Method method, int step, float rate,
              OptimizerState& state);

}  // namespace texup
