#pragma once

#include "image/image.hpp"
#include "stages/stages.hpp"

// Tests for what a texture is, from its texels alone.
namespace texup {

// A lookup table of colours: slices of a cube, side by side or in a square.
bool is_color_table(const Image& image);

// A border of one texel that holds nothing but marks.
bool has_nine_patch_border(const Image& image);

// One number over several channels: where the low byte wraps round, the high one steps.
bool is_split_over_bytes(const Image& image);

// Small, with neighbours that have no more in common than any two texels.
bool is_swatches(const Image& image);

// Most texels are exactly their neighbour, as in a map of identifiers.
bool is_mostly_flat(const Image& image);

// The channels rise and fall together, as light makes them do in a picture. A packed map's are unrelated.
bool is_shaded_in_color(const Image& image);

// A vivid ground colour that meets the rest with no texel between, or none.
std::optional<Key> find_key(const Image& image);

}  // namespace texup
