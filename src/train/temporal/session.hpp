#pragma once

#include "train/session.hpp"

namespace texup::temporal {

// As texup::train(), for the network of `texup temporal`. The clips are scenes made of the textures, and parts of the
// recorded `sequences`. A resumed run starts new clips, so it gives other weights than an unbroken one.
void train(const TrainingRequest& request, const std::vector<Path>& sequences,
           const std::function<void(const std::string&)>& say);

}  // namespace texup::temporal
