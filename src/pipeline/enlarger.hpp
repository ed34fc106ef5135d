#pragma once

#include <functional>
#include "pipeline/tile.hpp"

namespace texup {

// Turns a tile into a larger one. It knows nothing of alpha, normals, edges or files.
struct Enlarger {
    int scale = 1;
    int halo = 0;       // source texels on each side of a tile that it reads, and does not enlarge
    int alignment = 1;  // a tile's place and size, less the halo, are multiples of this
    int channels = 0;   // that it takes together: 3 for RGB, or 0 for any number, each on its own
    Size least_tile{};  // below which it runs badly, as a GPU does

    // Threads may share it.
    std::function<Planes(const Tile&)> enlarge;
};

}  // namespace texup
