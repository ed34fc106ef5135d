#pragma once

#include <functional>
#include "pipeline/tile.hpp"

namespace texup {

// One step of a treatment, round whatever enlarges the texture. Either half may be empty. Distances are in source
// texels.
struct Stage {
    // Changes the source on its way in. Afterwards, `margin` texels on each side are dropped.
    std::function<void(Tile& source)> before = nullptr;
    int margin = 0;

    // Changes the result on its way out, given the source as it came to this stage. It gets `overlap` more of the
    // result than is wanted on each side, and `context` more of the source than lies under that. At a whole scale, it
    // gets all the texels that replace each source texel.
    std::function<void(const Tile& source, Tile& result)> after = nullptr;
    int context = 0, overlap = 0;
};

}  // namespace texup
