#pragma once

#include <Eigen/Core>

// BC6H and BC7 store a subset of a block as points on a line. These find the subsets and the lines.
namespace texup {

using Lanes = Eigen::Array<float, 16, 1>;   // one value for each texel
using Texels = Eigen::Array<float, 16, 4>;  // a column for each channel
using Point = Eigen::Array4f;

struct Segment {
    Point from, to;
};

// 1 for the texels of a subset, and 0 for the rest.
const Lanes& subset_mask(int subsets, int number, int subset);

// Along the principal axis of the masked texels, just long enough to hold them.
Segment principal_segment(const Texels& texels, const Lanes& mask);

// For each texel, the index of `bits` bits whose point on the segment is nearest.
Lanes nearest_indices(const Texels& texels, const Segment& segment, int bits);

// From 0 to 1, as the decoder rounds them.
Lanes weights_of(const Lanes& indices, int bits);

// The segment that fits best with the weights fixed. False if they are all alike, and leave it open.
bool refit(const Texels& texels, const Lanes& mask, const Lanes& weights, Segment& segment);

// Of several stretches of the segment's line, the one whose points fit all 16 texels best. Refitting alone stops at
// the first good one.
Segment best_stretch(const Texels& texels, const Segment& segment, int bits);

// For each of the 64 partitions, about the squared error that its subsets' lines would leave.
Eigen::Array<float, 64, 1> partition_errors(const Texels& texels, int subsets);

}  // namespace texup
