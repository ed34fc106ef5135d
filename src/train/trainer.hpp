#pragma once

#include "train/backprop.hpp"
#include "train/descent.hpp"

namespace texup {

// Random weights, with a last layer of zero: training starts from the base image.
Model initial_model(const Shape& shape, uint64_t seed);

// The same model with a last layer for another scale, as a start for training.
Model rescaled(const Model& model, int scale);

// A training run. Its result depends on neither the thread count nor interruptions.
class Trainer {
public:
    // The dataset and `lpips` must outlive it.
    Trainer(Model start, Recipe recipe, const Dataset& dataset, const Lpips* lpips);

    // Takes one step, and returns its mean loss.
    double advance();

    void set_perceptual_weight(float weight) { recipe_.objective.perceptual = weight; }

    int step() const { return descent_.step(); }
    const Model& model() const { return model_; }

    TensorFile checkpoint() const;

    // Fails if the checkpoint is of another run.
    void resume(const TensorFile& checkpoint);

private:
    Model model_;
    Recipe recipe_;
    const Dataset& dataset_;
    const Lpips* lpips_;
    Descent descent_;
    std::vector<Backprop> workers_;
};

}  // namespace texup
