#pragma once

#include "image/image.hpp"

namespace texup {

// What the colour channels hold where alpha is 0. Blank is filler that is all black.
enum class HiddenColor { none, blank, filler, content };

HiddenColor find_hidden_color(const Image& image);

// How far bleed() carries colour, and so the margin that it needs: past every kernel, and a bilinear fetch after it.
constexpr int bleed_reach = 6;

// Spreads colour from texels whose `coverage` is above 0 into those beside them.
void bleed(std::span<Plane> colors, const Plane& coverage);

}  // namespace texup
