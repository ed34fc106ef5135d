#pragma once

#include "network/forward.hpp"
#include "network/safetensors.hpp"

// The network that picks each pixel's mix. Changing its inputs or outputs makes a new version of its file.
namespace texup::temporal {

struct BlendModel : Network {
    std::string recipe = "{}";

    // Two hidden layers, with all weights zero.
    explicit BlendModel(int width);
};

TensorFile to_tensors(const BlendModel& model);
BlendModel blend_model_from(const TensorFile& file);

// The shipped one, for an empty path.
BlendModel load_blend_model(const Path& path);

// The first inputs, which training follows back into the history. The rest are in blend_kernels.cpp.
enum Input {
    past_input,
    soft_input,
    near_input,
    detail_input,
    lost_input,
    past_size_input,
    near_size_input,
    drift_input,
    heavy_input,
    weight_input,
    memory_input,
    followed_inputs = memory_input + 3
};

}  // namespace texup::temporal
