#pragma once

#include <optional>
#include <string>
#include "image/plane.hpp"

namespace texup {

// How large a result is to be. With nothing set, it is `usual` times the source.
struct Sizing {
    static constexpr double max_scale = 16;
    static constexpr int max_side = 65536;

    std::optional<double> scale;
    std::optional<Size> size;  // with a height of 0, the width is that of the longer side
    int usual = 2;

    // The smaller of the two where both are set, and never smaller than the source.
    Size of(Size source) const;

    // What was asked, for names: "_1.5x", "_2048" or "_4x_2048x1024".
    std::string mark() const;
};

}  // namespace texup
