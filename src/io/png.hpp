#pragma once

#include <string>

#include "io/output.hpp"

namespace texup {

struct PngChunk {
    std::string type;
    Bytes data;
};

// Chunks that are carried over. Those that count in texels are scaled, and the rest stay byte for byte.
struct PngNative {
    std::vector<PngChunk> chunks;
};

void write_png(const Output& output, Sink& file);

}  // namespace texup
