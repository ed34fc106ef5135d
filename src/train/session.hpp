#pragma once

#include "train/dataset.hpp"
#include "train/validation.hpp"

namespace texup {

struct TrainingRequest {
    std::vector<Path> textures, validation;
    Recipe recipe;
    std::optional<Model> start;  // in place of random weights
    bool never_worse = false;    // than `start`
    std::optional<Lpips> lpips;
    Path output;
    Existing existing = Existing::keep;
};

// Trains a model and writes it. Until then a checkpoint lies beside the output, and the same request resumes from it.
// `say` gets lines of progress.
void train(const TrainingRequest& request, const std::function<void(const std::string&)>& say);

}  // namespace texup
