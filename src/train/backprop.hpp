#pragma once

#include "network/forward.hpp"
#include "network/layers.hpp"
#include "train/dataset.hpp"
#include "train/loss.hpp"

namespace texup {

// A model, with its weights arranged once for all the crops of a step.
struct Arranged {
    const Model& model;
    std::vector<Matrices> forward, turned;

    explicit Arranged(const Model& weights);
};

// Finds the loss of some crops and its gradient. It keeps its buffers from step to step.
class Backprop {
public:
    // How many crops of that side to take at once. Layers that see sideways wrap round a crop, so it goes alone.
    static int crops_at_once(const Shape& shape, int side);

    // The sum of the crops' losses. Its derivative by the weights is then in gradient().
    double run(const Arranged& network, std::span<const Crop> crops, const Objective& objective, const Lpips* lpips);

    const std::vector<float>& gradient() const { return gradient_; }

private:
    // One row of patches, of as many channels as the model takes at once.
    struct Row {
        size_t crop;
        int channel, y;
        PatchRun patches;
    };

    void allocate(const Arranged& network, std::span<const Crop> crops);
    void forward(const Arranged& network, std::span<const Crop> crops, std::span<Planes> outputs);
    void start_backward(const Model& model, std::span<const Planes> slopes);
    void back_through_texels(const Arranged& network, size_t index);
    void back_through_windows(const Arranged& network, size_t index);

    std::vector<Row> rows_;
    std::vector<FeatureMap> values_;  // values_[i] feeds layer i
    std::vector<FeatureMap> deltas_;  // the derivative by each, before its clamp
    AlignedFloats spread_, sums_;
    std::vector<float> gradient_;
};

}  // namespace texup
