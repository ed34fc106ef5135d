#pragma once

#include <algorithm>
#include <cmath>

namespace texup {

struct Range {
    float low = HUGE_VALF, high = -HUGE_VALF;

    void include(float value) {
        low = std::min(low, value);
        high = std::max(high, value);
    }
    float clamp(float value) const { return std::min(high, std::max(low, value)); }  // NaN becomes `low`
};

}  // namespace texup
