#pragma once

#include "temporal/frame.hpp"

namespace texup::temporal {

// Notices when most of a frame has nothing to do with its history.
class CutDetector {
public:
    // `predicted` is the history at each sample, and `earlier` holds the last frame's samples. Both must disagree: the
    // first has less noise, and the second has no wires spread out.
    bool is_cut(const Frame& frame, const Grid<Light>& predicted, const Grid<Light>& earlier);

private:
    float usual_error_ = 0;  // the peak of the last frames, which tells a cut from noise
    bool just_cut_ = false;
};

}  // namespace texup::temporal
