#pragma once

#include "network/forward.hpp"
#include "train/dataset.hpp"
#include "train/loss.hpp"

namespace texup {

// Finds the loss of some crops and its gradient. It keeps its buffers from step to step.
class Backprop {
public:
    // Patches that go through the layers together: enough to amortise a weight gradient's sums across lanes.
    static constexpr int chunk_columns = 576;

    // The sum of the crops' losses. Its derivative by the weights is then in gradient().
    double run(const Model& model, std::span<const Crop> crops, const Objective& objective, const Lpips* lpips);

    const std::vector<float>& gradient() const { return gradient_; }

private:
    std::vector<Activations> chunks_;
    AlignedFloats patches_;
    std::vector<AlignedFloats> deltas_;
    std::vector<float> gradient_;
};

}  // namespace texup
