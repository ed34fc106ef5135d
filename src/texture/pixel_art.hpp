#pragma once

#include "image/image.hpp"

namespace texup {

// Both are a few distinct colours that meet in hard edges.
enum class FlatColors { no, sprite, areas };

// `sprite` is small pixel art; `areas` is a larger sheet of it, or an ID mask.
FlatColors find_flat_colors(const Image& image);

}  // namespace texup
