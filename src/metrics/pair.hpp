#pragma once

#include <functional>

#include "image/image.hpp"

namespace texup {

// Two pictures of one size, read a tile at a time so that no metric holds them whole as floats.
struct Pair {
    int width = 0, height = 0;
    std::function<Planes(Rect)> reference, test;  // beyond the border, the nearest texel repeats
};

// Every channel as stored. The images must outlive the result.
Pair pair_of(const Image& reference, const Image& test);

// The sum of `score` over tiles_of(area, side), the same on any number of threads.
double sum_over_tiles(Rect area, int side, const std::function<double(Rect)>& score);

}  // namespace texup
