#pragma once

#include "base/error.hpp"
#include "train/optimizer.hpp"

// What training any network takes.
namespace texup {

struct Diverged : Error {
    using Error::Error;
};

// Leaves the last layer at zero.
void randomise(Network& network, uint64_t seed);

// How far a run has come.
class Descent {
public:
    Descent() = default;

    // The two tell this run from others.
    Descent(const TensorFile& start, uint64_t data_fingerprint);

    void take_step(Network& network, std::span<const float> gradient, double loss, const Recipe& recipe);
    int step() const { return step_; }

    TensorFile checkpoint(TensorFile model) const;

    // Fails if the checkpoint is of another run.
    void resume(const TensorFile& checkpoint);

private:
    std::string identity_;
    int step_ = 0;
    OptimizerState optimizer_;
};

}  // namespace texup
