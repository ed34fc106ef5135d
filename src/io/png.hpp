#pragma once

#include <string>

#include "base/file.hpp"

namespace texup {

struct PngChunk {
    std::string type;
    Bytes data;
};

// Chunks that stay true of the enlarged picture, byte for byte.
struct PngNative {
    std::vector<PngChunk> chunks;
};

}  // namespace texup
