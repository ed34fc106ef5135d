#pragma once

#include <algorithm>
#include <array>

namespace texup {

// What lies beyond the border. `mirror` repeats the border texel, as a GPU's mirrored repeat does.
enum class Edge { mirror, wrap, clamp };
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
