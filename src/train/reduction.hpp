#pragma once

#include "base/random.hpp"
#include "image/compression.hpp"
#include "image/image.hpp"
#include "train/recipe.hpp"

namespace texup {

// A training input, and what its file would say of it.
struct Reduced {
    Image image;
    Compression compression;
};

// Of an 8-bit RGB image. `random` varies what users' tools vary, such as JPEG's chroma subsampling.
Reduced reduced(const Image& full, int scale, Reduction reduction, Edges edges, Random& random);

}  // namespace texup
