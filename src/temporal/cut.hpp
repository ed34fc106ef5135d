#pragma once

#include "temporal/grid.hpp"

namespace texup::temporal {

// Notices when most of a frame has nothing to do with its history.
class CutDetector {
public:
    // `predicted` is the history at each sample.
    bool is_cut(const Grid<Light>& samples, const Grid<Light>& predicted);

private:
    float usual_error_ = 0;  // of the frame before, which tells a cut from noise
    bool just_cut_ = false;
};

}  // namespace texup::temporal
