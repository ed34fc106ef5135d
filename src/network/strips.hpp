#pragma once

#include "network/forward.hpp"
#include "network/integers.hpp"

namespace texup {

// Where no later layer sees sideways, a strip of patches passes all the layers within L1. It walks the planes as one
// long row, so that a narrow tile fills its strips too. Patches that start in the right margin run over the row's end,
// and are dropped.
class Strips {
public:
    // `integers` is null for fp32.
    Strips(const Model& model, const Kernels& kernels, const IntegerModel* integers);

    // Given three planes, a model of one channel has the first and last follow the middle one.
    void operator()(std::span<const Plane* const> source, std::span<Plane> target);

private:
    class Followers;

    void run_network(AlignedFloats& features, AlignedFloats& changes);

    const Model& model_;
    const Kernels& kernels_;
    const IntegerModel* integers_;
    std::vector<AlignedFloats> values_;
};

}  // namespace texup
