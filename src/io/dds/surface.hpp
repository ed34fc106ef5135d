#pragma once

#include "io/dds/format.hpp"

namespace texup {

// `image` has the format's layout, and `data` its level_bytes().
void decode_surface(const DdsFormat& format, ByteView data, Image& image);

// `image` has the format's depth and colours. Without alpha it is opaque. Bands of a multiple of four rows join up.
Bytes encode_surface(const DdsFormat& format, const Image& image);

}  // namespace texup
