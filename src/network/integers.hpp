#pragma once

#include <array>

#include "network/kernels.hpp"
#include "network/model.hpp"

namespace texup {

// A centred model's weights, as Kernels::run_integers takes them.
class IntegerModel {
public:
    static bool suits(const Shape& shape, const Kernels& kernels);

    IntegerModel(const Model& model, const Kernels& kernels);
    IntegerModel(const IntegerModel&) = delete;
    IntegerModel& operator=(const IntegerModel&) = delete;

    // Both are laid out as a PatchRun's.
    IntegerRun run(int columns, const float* features, float* changes) const;

private:
    int feature_count_;
    std::vector<std::vector<int>> weights_;
    std::vector<IntegerLayer> layers_;
    std::array<float, 4> gains_{};
};

}  // namespace texup
