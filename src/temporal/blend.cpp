#include "temporal/blend.hpp"

namespace texup::temporal {

// The constants were searched for on the scenes that the network trains on.
Mix mix_by_rule(const Pixel& pixel) {
    const Cues& cues = *pixel.cues;
    const auto square = [](float value) { return value * value; };
    const float per_unit = 1 / (cues.unit + TUNE(2, 0.08F) * cues.predicted_contrast);
    // Residuals of one sign mean that the light has changed. Aliasing and noise give both signs.
    const float agreement = brightness(cues.drift.abs()) / (cues.error + 0.01F * cues.unit);
    const float relight = std::clamp((agreement - TUNE(3, 0.65F)) * TUNE(4, 3.0F), 0.0F, 1.0F);
    const float news = relight * std::clamp(cues.error / (TUNE(22, 2) * cues.usual_error + TUNE(23, 0.05F) * cues.unit) - 1, 0.0F, 1.0F);
    const float surprise = std::max(cues.error - TUNE(5, 3.5F) * cues.usual_error, 0.0F) * per_unit;
    const float doubt = 0.01F + TUNE(24, 2) * square(news) + TUNE(6, 0.4F) * pixel.blur +
                        TUNE(7, 6.0F) * square(std::min(pixel.excess * per_unit, 100.0F)) +
                        TUNE(8, 40.0F) * square(pixel.uncovered) + TUNE(9, 0.5F) * square(pixel.slip) +
                        TUNE(10, 1.5F) * square(surprise) + TUNE(11, 3) * square(relight * cues.error * per_unit);
    const float detail = std::min(1.0F, TUNE(12, 0.8F) * pixel.blur) / (1 + TUNE(13, 0.5F) * doubt);
    const float thinness = 1 / (1 + TUNE(14, 3.5F) * pixel.state[0] / (1 + doubt * pixel.state[0]));
    return {.doubt = doubt,
            .near = closeness(pixel),
            .broad = 0.002F + TUNE(15, 0.13F) * square(thinness),
            .relight = std::max(relight * TUNE(19, 0.35F), TUNE(25, 0.8F) * news),
            .resharpen = TUNE(16, 0.015F),
            .near_detail = TUNE(17, 0.7F) * detail,
            .broad_detail = 0,
            .near_softening = TUNE(18, 0.35F) * thinness,
            .broad_softening = 0,
            .memory = Eigen::Array3f::Zero()};
}

}  // namespace texup::temporal
