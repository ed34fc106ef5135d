#pragma once

#include <functional>
#include "image/plane.hpp"
#include "network/feature_map.hpp"
#include "network/kernels.hpp"
#include "network/model.hpp"

// Layers over whole maps of features, which a window needs in order to see sideways.
namespace texup {

// A map has this many channels for so many features. The rest hold zero.
constexpr int padded(int features) { return (features + column_step - 1) / column_step * column_step; }

// The side of Winograd's tiles. A map that a 3×3 layer runs over is a whole number of them.
constexpr int winograd_tile = 4;

// A layer's weights as the kernel takes them over a map: a row for each channel that goes in, in one matrix or in
// Winograd's 36. Turned round, they take a derivative back through the layer.
struct Matrices {
    enum class Way { forward, turned };
    int inputs, outputs;  // padded
    AlignedFloats values;

    Matrices(const Network& network, const Layer& layer, Way way, const Kernels& kernels);
};

std::vector<Matrices> matrices_of(const Network& network, Matrices::Way way, const Kernels& kernels);

// Tiles of a map that go through the products together.
struct TileRun {
    std::span<const Rect> tiles;
    const float* transformed;  // 36 matrices, with a row for each tile
    Cells cells;               // where each of them starts
};

// Where the 6×6 texels from (x, y) on lie in a map that wraps round.
Cells cells_of(const FeatureMap& map, int x, int y);

// Where each of 36 matrices of `size` floats lies, and the room that they take.
Cells matrix_cells(ptrdiff_t size);
size_t room_for_matrices(ptrdiff_t size);

// output = the 3×3 windows of `input` times the matrices, where `gate` is above 0, plus `add`. The map wraps round.
struct Sweep {
    const FeatureMap& input;
    FeatureMap& output;
    Rect area;     // that is wanted; up to three more rows and columns are written
    bool rectify;  // the input
    const FeatureMap* add = nullptr;
    const FeatureMap* gate = nullptr;
    std::function<void(const TileRun&)> on_run = nullptr;
};
void sweep(const Sweep& job, const Matrices& matrices, const Kernels& kernels);

// Sets `area` of `output`, or all of it for a window of 1. `skip` is the input of the layer before.
void run_layer(const Network& network, size_t index, const Matrices& matrices, const FeatureMap& input,
               const FeatureMap* skip, FeatureMap& output, Rect area, const Kernels& kernels);

}  // namespace texup
