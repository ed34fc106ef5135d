#pragma once

#include "preview/material.hpp"

namespace texup {

struct Orbit {
    int frames = 0;
    double scale = 2;
    float turn = 0.5F;  // degrees a frame; the moon goes three times as fast, the other way
    bool references = false;
};

// Writes jittered frames of the preview's scene, for `texup temporal` to bring to `side` pixels. `zoom` is the pixels
// to a texel at that size.
void write_orbit(const MaterialMaps& maps, const Orbit& orbit, int side, float zoom, const Path& folder,
                 Existing existing);

}  // namespace texup
