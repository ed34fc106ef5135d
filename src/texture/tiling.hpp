#pragma once

#include "image/image.hpp"

namespace texup {

enum class Axis { x, y };

// Whether the texture runs on across its border on that axis, as smoothly as it runs just inside it.
bool tiles_along(const Image& image, Axis axis, int first_channel, int channels);

// Whether those borders are all one colour, so that they would match whatever the texture is for.
bool has_plain_border(const Image& image, Axis axis);

}  // namespace texup
