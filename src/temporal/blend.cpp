// The constants were searched for on the scenes that the network trains on, then set against trails and on fences.
#include "temporal/blend.hpp"

namespace texup::temporal {
namespace {

float square(float value) { return value * value; }
float unit_range(float value) { return std::clamp(value, 0.0F, 1.0F); }

// How sure it is that the light has changed. Its residuals then have one sign, where aliasing and noise give both.
float relighting(const Pixel& pixel) {
    const Cues& cues = *pixel.cues;
    const float agreement = brightness(cues.drift.abs()) / (cues.error + 0.01F * cues.unit);
    // The nearest sample must show it too, or it belongs to something else beside this pixel.
    const float own = ((pixel.near - pixel.near_predicted) * cues.drift).sum() / (cues.drift.square().sum() + 1e-20F);
    return unit_range((agreement - 0.65F) * 4) * unit_range(1.5F * own) * unit_range(1 - pixel.parallax);
}

float doubt_at_outlines(const Pixel& pixel) {
    // Near 1 for a pixel that took the front surface's motion, but lies by a sample of what is behind.
    const float behind = pixel.slip / (pixel.parallax + 0.01F);
    // The depth test can miss a sliver, so beside uncovered samples any difference is suspect.
    const float difference = (brightness((pixel.past - pixel.near).abs()) - pixel.cues->usual_error / 2) /
                             (brightness((pixel.past + pixel.near).abs() * Light(1, 1, 1, 0)) + 1e-4F);
    return 60 * square(pixel.uncovered) + 0.2F * square(pixel.slip) +
           30 * square(square(square(behind))) * unit_range(pixel.slip) +
           3000 * pixel.wide[3] * square(unit_range(difference)) * unit_range(1 - pixel.parallax);
}

// At a moving outline, a small share of a bright light would make it a pixel too wide. So light above white counts for
// this much less there.
float glare(const Pixel& pixel, const Light& light) {
    return 1 + 4 * unit_range(pixel.parallax) * std::max(light.head<3>().maxCoeff() - 1, 0.0F);
}

}  // namespace

Mix mix_by_rule(const Pixel& pixel) {
    const Cues& cues = *pixel.cues;
    const float per_unit = 1 / (cues.unit + 0.08F * cues.predicted_contrast), relight = relighting(pixel);
    const float news = relight * unit_range(cues.error / (2 * cues.usual_error + 0.05F * cues.unit) - 1);
    const float change = square((0.6F * relight + 0.9F * news) * unit_range(cues.error * per_unit));
    const float surprise = std::max(cues.error - 3.5F * cues.usual_error, 0.0F) * per_unit;
    const float doubt = 0.01F + 0.4F * pixel.blur + 6 * square(pixel.excess * per_unit) + 1.5F * square(surprise) +
                        2 * square(news) + 20 * change + doubt_at_outlines(pixel);
    const float youth = 1 / (1 + 3.5F * pixel.state[0] / (1 + doubt * pixel.state[0]));
    const float past_glare = glare(pixel, pixel.past), sharp_glare = glare(pixel, pixel.sharp);
    return {.doubt = doubt,
            .near = closeness(pixel) * std::min(past_glare / glare(pixel, pixel.near), 2.0F),
            .broad = 0.002F + (4 * change + 0.13F * square(youth)) * unit_range(past_glare / sharp_glare),
            .relight = std::max(0.35F * relight, 0.8F * news),
            .resharpen = 0.015F,
            .near_detail = 0.42F * pixel.blur / (1 + 0.5F * doubt),
            .broad_detail = 0,
            .near_softening = 0.35F * youth / sharp_glare,
            .broad_softening = 0,
            .memory = Eigen::Array3f::Zero()};
}

}  // namespace texup::temporal
