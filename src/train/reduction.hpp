#pragma once

#include "image/image.hpp"
#include "train/recipe.hpp"

namespace texup {

// Halves an 8-bit RGB image. `variant` varies what users' tools vary, such as JPEG's chroma subsampling.
Image reduced(const Image& full, Reduction reduction, int variant);

}  // namespace texup
