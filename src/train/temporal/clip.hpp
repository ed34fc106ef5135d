#pragma once

#include "base/file.hpp"
#include "base/random.hpp"
#include "temporal/frame.hpp"
#include "train/dataset.hpp"

namespace texup::temporal {

// A short, small sequence with the pictures that it should give.
struct Clip {
    double scale = 2;
    bool jittered = true;
    std::vector<Frame> frames;
    std::vector<Grid<Light>> references;
};

// A random scene of flat layers: textures, shapes, wires, shadows, changing light, noise and wrong motion vectors.
// The references are 2 × `crop` pixels a side.
Clip synthetic_clip(const std::vector<Example>& textures, int crop, Random& random);

// A sequence whose references are in its folder `reference`.
bool is_recorded_clip(const Path& folder);
Clip read_clip(const Path& folder);

// A part of it, of the same size as a synthetic one if it is large enough.
Clip cropped_clip(const Clip& whole, int crop, Random& random);

}  // namespace texup::temporal
