#pragma once

#include "base/file.hpp"

namespace texup {

// JPEG puts this before the data. PNG and WebP should not, and sometimes do.
constexpr std::string_view exif_prefix{"Exif\0\0", 6};

// 1 if the data gives none.
int exif_orientation(ByteView exif);

// EXIF data, without the prefix, that holds the orientation alone. The rest describes the old pixels.
Bytes exif_with(int orientation);

}  // namespace texup
