#pragma once

#include "metrics/pair.hpp"

namespace texup {

constexpr int ssim_window = 11;

// Wang et al.'s, with a Gaussian window of sigma 1.5 and a range of 1: the mean over channels, and over the windows
// that lie inside the picture.
double ssim(const Pair& pair);

}  // namespace texup
