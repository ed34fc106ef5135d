#pragma once

#include <array>
#include <optional>
#include "image/image.hpp"
#include "image/range.hpp"
#include "pipeline/stage.hpp"

// Each stage has a file of its own in this folder.
namespace texup {

// Of the 3×3 round a texel.
inline Range range_around(const Plane& plane, int x, int y) {
    Range range;
    for (int i = 0; i < 9; ++i) range.include(plane.at(x + i % 3 - 1, y + i / 3 - 1));
    return range;
}

// A hole is NaN, infinity, or a channel's value for no data. Holes are filled from their neighbours, and put back over
// their own texels alone. `fill` is for those too far from any.
struct Holes {
    std::optional<float> no_data;
    float fill = 0;
};
Stage keep_holes(const std::vector<Holes>& channels);

// Those channels are repeated, never mixed.
Stage repeat_labels(const std::vector<int>& channels);

// A colour that stands for transparent. On the way in, its coverage becomes one more plane.
using Key = std::array<uint8_t, 3>;
Stage keep_key(Key key, int colors);

// Makes colour straight, and spreads it under what hides it: alpha if `by_alpha`, and a key's plane if `by_key`.
// On the way out it premultiplies if `target` is so.
Stage spread_color(const Layout& source, const Layout& target, bool by_alpha, bool by_key, bool spreads);

// Spreads values from texels whose `coverage` is above 0 into those beside them, this far: past every patch, and a
// bilinear fetch after it.
constexpr int bleed_reach = 6;
void bleed(std::span<Plane> colors, const Plane& coverage);

// Alpha is enlarged with `cutoff` bent to one half, where an edge between clear and solid stays in place.
Stage keep_cutoff(int channel, float cutoff);

// Those channels hold a few codes. Each texel gets the one, of the four round it, that is nearest to its value.
Stage keep_codes(std::vector<int> channels);

// The first channels are weights that add up to `total`.
struct ConstantSum {
    int channels;
    float total;
};
Stage keep_sum(ConstantSum sum, std::vector<Range> ranges);

// Where the source is grey, so is the result.
Stage keep_grey();

// Where the source is smooth to within `rounding`, the result is its bicubic enlargement: a network's small errors
// would show as stripes in a height's slopes.
Stage keep_smooth(float rounding);

// Vectors that all have one length, and must keep it.
struct NormalLength {
    float length, scale, offset;  // the last two take a stored value to a component
    std::array<bool, 3> constant;
};
Stage keep_length(NormalLength normal);

// A deep model's noise grows with the contrast, and shows as specks on the plain tones beside a hard edge.
Stage drop_ripples();

// Gives that length to every vector, or only to those where `lengths` has about that.
void set_length(const NormalLength& normal, Planes& vectors, const Plane* lengths = nullptr);

Stage keep_ranges(std::vector<Range> ranges);

// The first `colors` planes are light of any strength. They are enlarged as square roots, and keep their energy.
// Without `may_dip`, no result is darker than all the texels round it.
Stage keep_light(int colors, Depth depth, bool may_dip);

// The models know OpenGL's normals. DirectX's are turned into those and back, so both give one result.
Stage flip_green();

// Where the convention is unclear, the mean of both readings treats them alike.
Stage average_greens();

// A patch model expects the blur of a reduction, and its own output has less. At full strength, a second pass would
// sharpen twice.
Stage soften();

// Moves the result so that reducing it gives the source again: each texel's mean if `slack` is 0, and otherwise that of
// 8×8 texels to within about `slack`, which leaves out a codec's blocks. It stays within `ranges`, which the first
// planes have.
Stage anchor(float slack, float strength, const std::vector<Range>& ranges);

// Makes the texels that replace each source texel average to it, with no value leaving the range round it. `source` has
// a margin of one texel.
void keep_means(const Plane& source, Plane& result);

}  // namespace texup
