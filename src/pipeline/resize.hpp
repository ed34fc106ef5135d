#pragma once

#include "image/filter.hpp"
#include "pipeline/enlarger.hpp"
#include "pipeline/stage.hpp"

namespace texup {

// Makes any part of a picture at another size. Each piece asks the one before for its own part plus its own margin, so
// nothing else knows that margin, and a texel does not depend on the tile that it is made in.
struct Resize {
    Size from, to;
    std::function<Rect(Rect wanted)> needs;
    std::function<Tile(Tile source, Rect wanted)> make;  // `source` holds at least what it needs
    Size least_tile{};
};

// An enlarger of RGB gets the first `colors` planes together if they are three, and every other plane as grey.
Resize by_enlarger(const Enlarger& enlarger, Size from, int colors);

// To any size. `nearest` averages areas.
Resize by_filter(Filter filter, Size from, Size to);

// To any size, with no new values.
Resize by_repetition(Size from, Size to);

// The first stage is the outermost: the first to see the source, and the last to see the result.
Resize with_stages(std::vector<Stage> stages, Resize inner);

Resize one_after_another(Resize first, Resize second);

// `first` gets so many planes, and `rest` any others.
Resize side_by_side(Resize first, int planes, Resize rest);

}  // namespace texup
