#pragma once

#include <Eigen/Core>

#include "image/plane.hpp"

namespace texup {

// Convolves rows with `across` and columns with `down`. The result lacks the margin that the taps reach into.
Plane convolved(const Plane& plane, std::span<const float> across, std::span<const float> down);

// exp(-x² / (2 sigma²)) from -radius to radius, scaled to sum to 1.
std::vector<float> gaussian(int radius, double sigma);

inline auto array_of(const Plane& plane) {
    return Eigen::Map<const Eigen::ArrayXf>(plane.row(0), std::ssize(plane.values()));
}
inline auto array_of(Plane& plane) { return Eigen::Map<Eigen::ArrayXf>(plane.row(0), std::ssize(plane.values())); }

// A plane of the size of `like`, with the values of an Eigen expression.
template <class Values>
Plane plane_of(const Plane& like, const Values& values) {
    Plane plane(like.width(), like.height());
    array_of(plane) = values;
    return plane;
}

}  // namespace texup
