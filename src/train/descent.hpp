#pragma once

#include "base/error.hpp"
#include "network/aligned.hpp"
#include "train/optimizer.hpp"

// What training any network takes.
namespace texup {

struct Diverged : Error {
    using Error::Error;
};

// Leaves the last layer at zero.
void randomise(Network& network, uint64_t seed);

// deltas[i] is the derivative by what feeds layer i, before its clamp. From the last, this finds the others, and adds
// the derivative by the weights to `gradient`. deltas[0] is left alone.
void backpropagate(const Network& network, std::span<const AlignedFloats> values, std::span<AlignedFloats> deltas,
                   int columns, std::span<float> gradient);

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
