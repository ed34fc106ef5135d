#pragma once

#include "network/forward.hpp"
#include "network/safetensors.hpp"
#include "temporal/blend.hpp"

// The network that picks each pixel's mix. Changing its inputs or outputs makes a new version of its file.
namespace texup::temporal {

struct BlendModel : Network {
    static constexpr int inputs = 36, outputs = 12;
    static constexpr float largest_output = 30;

    std::string recipe = "{}";

    // Two hidden layers, with all weights zero.
    explicit BlendModel(int width);
};

TensorFile to_tensors(const BlendModel& model);
BlendModel blend_model_from(const TensorFile& file);

// The shipped one, for an empty path.
BlendModel load_blend_model(const Path& path);

// The first inputs, which training follows back into the history. The rest are in learned.cpp.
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

// Differences are measured in this part of the local contrast, so exposure does not matter.
inline float per_unit(const Pixel& pixel) { return 4 / pixel.cues->unit; }

// The network's run over some pixels.
class Mixer {
public:
    explicit Mixer(const BlendModel& model);

    void run(std::span<const Pixel> pixels, const Gatherer& gatherer);
    EIGEN_ALWAYS_INLINE Mix mix(int pixel) const {
        const auto at = [&](int row) { return shaped_(pixel, row); };
        return {at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7), at(8), {at(9), at(10), at(11)}};
    }

    // One column for each member of Mix.
    using Outputs = Eigen::Array<float, run_length, BlendModel::outputs>;

    // The derivative of each member of the mixes by its output of the network.
    Outputs slopes() const;
    const std::vector<AlignedFloats>& values() const { return values_; }

private:
    const BlendModel* model_;
    std::vector<AlignedFloats> values_;
    Outputs shaped_;
};

}  // namespace texup::temporal
