#pragma once

#include <algorithm>
#include <array>

#include "api/texup/types.hpp"

namespace texup {

constexpr auto names(Edge) { return std::array{"mirror", "wrap", "clamp"}; }

struct Edges {
    Edge x = Edge::mirror, y = Edge::mirror;
};

// The texel in [0, size) that stands for any index.
constexpr int address(int index, int size, Edge edge) {
    if (index >= 0 && index < size) return index;
    if (edge == Edge::clamp) return std::clamp(index, 0, size - 1);
    const int period = edge == Edge::wrap ? size : 2 * size;
    const int phase = (index % period + period) % period;
    return phase < size ? phase : period - 1 - phase;
}

}  // namespace texup
