#pragma once

#include "network/aligned.hpp"

namespace texup {

// Channels are interleaved.
struct FeatureMap {
    int width = 0, height = 0, channels = 0;
    AlignedFloats values;

    FeatureMap() = default;
    FeatureMap(int w, int h, int c) : width(w), height(h), channels(c), values(static_cast<size_t>(w) * h * c) {}

    float* at(int x, int y) { return values.data() + (static_cast<ptrdiff_t>(y) * width + x) * channels; }
    const float* at(int x, int y) const { return values.data() + (static_cast<ptrdiff_t>(y) * width + x) * channels; }
};

}  // namespace texup
