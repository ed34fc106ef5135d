#pragma once

#include "onnx/onnx_model.hpp"
#include "pipeline/enlarger.hpp"

namespace texup {

// Along an axis that `goes_on`, the model sees what lies past the picture's border. Along another it sees the border
// itself, as it does in other programs. `model` must outlive the result.
Enlarger onnx_enlarger(const OnnxModel& model, bool goes_on_across, bool goes_on_down);

}  // namespace texup
