#pragma once

#include "io/dds/format.hpp"

namespace texup {

// A row of a palette's indices, of pairs, or of packed floats.
void decode_rare_row(const DdsFormat& format, ByteView data, Image& image, int y);

// Packed floats alone. Values that they cannot hold are clamped.
void encode_rare_row(const DdsFormat& format, const Image& image, int y, uint8_t* data);

}  // namespace texup
