#pragma once

#include <array>
#include <optional>
#include "image/image.hpp"
#include "image/range.hpp"
#include "pipeline/stage.hpp"

// Each stage has a file of its own in this folder.
namespace texup {

// Fills NaN and infinity from their neighbours, and puts them back over their own texels alone.
Stage keep_non_finite();

// Those channels are repeated, never mixed.
Stage repeat_labels(std::vector<int> channels);

// A colour that stands for transparent. On the way in, its coverage becomes one more plane.
using Key = std::array<uint8_t, 3>;
Stage keep_key(Key key, int colors);

// Makes colour straight, and spreads it under what hides it: alpha if `by_alpha`, and a key's plane if `by_key`.
// On the way out it premultiplies if `target` is so.
Stage spread_color(const Layout& source, const Layout& target, bool by_alpha, bool by_key, bool spreads);

// Vectors that all have one length, and must keep it.
struct NormalLength {
    float length, scale, offset;  // the last two take a stored value to a component
    std::array<bool, 3> constant;
};
Stage keep_length(NormalLength normal);

// Gives that length to every vector, or only to those where `lengths` has about that.
void set_length(const NormalLength& normal, Planes& vectors, const Plane* lengths = nullptr);

Stage keep_ranges(std::vector<Range> ranges);

// The first `colors` planes are light of any strength. They are enlarged as square roots, and keep their energy.
Stage keep_light(int colors, Depth depth);

// The models know OpenGL's normals. DirectX's are turned into those and back, so both give one result.
Stage flip_green();

// Where the convention is unclear, the mean of both readings treats them alike.
Stage average_greens();

// A patch model expects the blur of a reduction, and its own output has less. At full strength, a second pass would
// sharpen twice.
Stage soften();

// Moves the result so that reducing it gives the source again: each texel's mean if `exact`, and otherwise only that of
// larger areas, which leaves out a codec's blocks. It stays within `ranges`, which the first planes have.
Stage anchor(bool exact, float strength, std::vector<Range> ranges);

// Makes the texels that replace each source texel average to it, with no value leaving the range round it. `source` has
// a margin of one texel.
void keep_means(const Plane& source, Plane& result);

}  // namespace texup
