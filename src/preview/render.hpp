#pragma once

#include "preview/material.hpp"

namespace texup {

struct View {
    int side = 512;  // of the picture
    float span = 1;  // how much of the texture the picture is wide, at the sphere's nearest point
    Detail bounce = Detail::stored;
};

// A sphere on a plane, both of the material, in 8-bit sRGB. The rays are the same for every material.
Image render(const Material& material, const View& view);

}  // namespace texup
