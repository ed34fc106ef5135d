#pragma once

#include <functional>
#include <span>

#include "image/plane.hpp"
#include "network/aligned.hpp"
#include "network/dispatch.hpp"
#include "network/model.hpp"

namespace texup {

// Room for what feeds each layer, and for the last one's result.
std::vector<AlignedFloats> layer_values(const Network& network, int columns);

// Fills the rest of `values` from the first.
void run_layers(const Network& network, const Kernels& kernels, std::span<AlignedFloats> values, int columns);

// The network's values for a run of patches, one column each.
struct Activations {
    int columns;
    std::vector<AlignedFloats> values;  // values[i] feeds layer i
    AlignedFloats base, low, high;

    Activations(const Model& model, int column_count);

    // Row 4 * channel + 2 * y + x holds texel (x, y) of each patch's 2×2.
    const float* result(int row) const { return values.back().data() + static_cast<ptrdiff_t>(row) * columns; }
};

// `taps` has (2 * halo + 1)² pointers for each of the model's channels, as Patches describes.
void forward(const Model& model, const Kernels& kernels, std::span<const float* const> taps, Activations& activations);

// Doubles as many planes as the model takes at once, less a margin of halo(shape) texels.
using GroupEnlarger = std::function<void(std::span<const Plane* const> source, std::span<Plane> target)>;

// Doubles any number of planes. A model that takes three channels gets the first `colors` together if they are three,
// and every other plane as grey.
Planes enlarge_groups(const Planes& source, int colors, const Shape& shape, const GroupEnlarger& enlarge_group);

// The same on the CPU.
Planes enlarge(const Planes& source, int colors, const Model& model, const Kernels& kernels = active_kernels());

}  // namespace texup
