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

// What goes into the layers, and what their result is added to and held between, for a run of patches: a column each.
// Row (channel × scale + y) × scale + x of the last three is for texel (x, y) of those that replace the patch's middle.
struct PatchRun {
    int columns;
    AlignedFloats features, base, low, high;

    PatchRun(const Model& model, int column_count);

    // `taps` are as taps_of() orders them. Features that have been cleared are left out.
    void prepare(const Shape& shape, const Kernels& kernels, std::span<const float* const> taps);

    // Lays the features of `count` patches, from column `first` on, out as texels of a map.
    void copy_features(int first, int count, float* texels, int channels) const;

    // Writes what replaces those patches as row `y` of the planes, given the last layer's texels for them.
    void finish(int first, int count, const float* changes, int channels, int y, int scale,
                std::span<Plane> target) const;
};

// Points at each row of each channel's patch, and then at each hint, for the patches whose corners lie from (x, y)
// on.
std::vector<const float*> taps_of(std::span<const Plane* const> source, const Shape& shape, int x, int y);

// Enlarges as many planes as the model takes at once, or red, green and blue, less a margin of halo(shape) texels.
// Their hints follow them.
using GroupEnlarger = std::function<void(std::span<const Plane* const> source, std::span<Plane> target)>;

// `rgb` says that the first three planes are a picture's red, green and blue, which patch::Follower is for.
enum class Channels { apart, rgb };

struct Shortcuts {
    Products products = Products::fp32;
    Channels channels = Channels::apart;

    auto operator<=>(const Shortcuts&) const = default;
};

// Enlarges the planes, as many at a time as the model takes. `hints` are for the deep form.
Planes enlarge_groups(const Planes& source, const Planes& hints, const Shape& shape, const GroupEnlarger& enlarge_group,
                      Channels channels_are = Channels::apart);

// A model, ready to run on some device. Threads may share one, and the model must outlive it.
using Runner = std::function<Planes(const Planes& source, const Planes& hints)>;
Runner cpu_runner(const Model& model, const Kernels& kernels = active_kernels(), Shortcuts shortcuts = {});

}  // namespace texup
