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

// For rows of whole bytes that are not interlaced, from the start of the first IDAT chunk. Returns the later chunks.
std::vector<PngChunk> read_plain_png_rows(std::istream& stream, Image& image);

void write_png(const Output& output, Sink& file);

}  // namespace texup
