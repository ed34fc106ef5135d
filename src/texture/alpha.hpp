#pragma once

#include "image/image.hpp"

namespace texup {

// What the colour channels hold where alpha is 0. Blank is filler that is all black.
enum class HiddenColor { none, blank, filler, content };

HiddenColor find_hidden_color(const Image& image);

}  // namespace texup
