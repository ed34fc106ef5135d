#pragma once

#include <optional>

#include "metrics/lpips.hpp"
#include "network/model.hpp"
#include "train/dataset.hpp"

namespace texup {

// Means over examples.
struct Validation {
    double psnr = 0, grid = 0;
    std::optional<double> lpips;
};

Validation validate(const Model& model, std::span<const Example> examples, std::span<const Reduction> reductions,
                    const Lpips* lpips);

std::string describe(const Validation& scores);

}  // namespace texup
