#pragma once

#include "network/kernels.hpp"
#include "network/model.hpp"

namespace texup {

// A small network's weights, as Kernels::run_integers takes them.
class IntegerModel {
public:
    static bool suits(const Network& network, const Kernels& kernels);

    // For a centred model.
    IntegerModel(const Model& model, const Kernels& kernels);

    // For a network without skips whose inputs lie between -1 and 1. Its outputs are not clamped.
    explicit IntegerModel(const Network& network);

    IntegerModel(const IntegerModel&) = delete;
    IntegerModel& operator=(const IntegerModel&) = delete;

    // About the most by which an output can be off.
    float error() const { return error_; }

    // Both have a row for each feature.
    IntegerRun run(int columns, const float* features, float* outputs) const;

private:
    // For each layer, what each of its outputs is multiplied by.
    using Scales = std::vector<std::vector<float>>;
    IntegerModel(const Network& network, Scales scales, bool normalises);

    int feature_count_;
    bool normalises_;
    float error_ = 0;
    std::vector<std::vector<int>> words_;
    std::vector<IntegerLayer> layers_;
    std::vector<float> gains_;
};

}  // namespace texup
