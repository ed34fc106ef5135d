#pragma once

#include "report/report.hpp"

namespace texup {

// Errors from 0 to 1 in colours from black through purple and orange to pale yellow.
Image heat_map(const Image& errors);

// Whether the file has those colours alone, and so is an earlier run's.
bool holds_heat_map(const Path& path);

// The side of the crops, so that a page with this many pictures stays near 60 MB.
int crop_side(size_t pictures);

// The square of at most that side with the most error.
Rect worst_crop(const Image& errors, int side);

// For a browser: 8 bits, straight alpha, and float light in sRGB's curve.
Bytes crop_as_png(const Image& image, Rect crop);

}  // namespace texup
