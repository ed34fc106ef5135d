#pragma once

#include "temporal/colors.hpp"

// The mix of `taau` and `locks`. The constants were searched for on the scenes that the network trains on, then set
// against trails and on fences.
namespace texup::temporal::TEXUP_ISA {

using Mix = MixOf<Floats>;

// The nearest sample's weight, close to a Gaussian. Along an edge or a wire, a far sample is as good as a near one.
TEXUP_PATCH Floats closeness(const Pixel& pixel) {
    return square(square(1 / (1 + 1.8F * pixel.across + 0.2F * pixel.distance)));
}

// How sure it is that the light has changed. Its residuals then have one sign, where aliasing and noise give both.
TEXUP_PATCH Floats relighting(const Pixel& pixel) {
    const Cues& cues = pixel.cues;
    const Floats agreement = brightness(magnitudes(cues.drift)) / (cues.error + 0.01F * cues.unit);
    // The nearest sample must show it too, or it belongs to something else beside this pixel.
    const Floats own =
        sum_of((pixel.near - pixel.near_predicted) * cues.drift) / (sum_of(cues.drift * cues.drift) + 1e-20F);
    return unit_range((agreement - 0.65F) * 4) * unit_range(1.5F * own) * unit_range(1 - pixel.parallax);
}

TEXUP_PATCH Floats doubt_at_outlines(const Pixel& pixel) {
    // Near 1 for a pixel that took the front surface's motion, but lies by a sample of what is behind.
    const Floats behind = pixel.slip / (pixel.parallax + 0.01F);
    // The depth test can miss a sliver, so beside uncovered samples any difference is suspect.
    const Floats difference = (brightness(magnitudes(pixel.past - pixel.near)) - pixel.cues.usual_error / 2) /
                              (brightness(without_alpha(magnitudes(pixel.past + pixel.near))) + 1e-4F);
    return 60 * square(pixel.uncovered) + 0.2F * square(pixel.slip) +
           30 * square(square(square(behind))) * unit_range(pixel.slip) +
           3000 * pixel.wide[3] * square(unit_range(difference)) * unit_range(1 - pixel.parallax);
}

// At a moving outline, a small share of a bright light would make it a pixel too wide. So light above white counts for
// this much less there.
TEXUP_PATCH Floats glare(const Pixel& pixel, const Colors& light) {
    return 1 + 4 * unit_range(pixel.parallax) * greater(greater(greater(light[0], light[1]), light[2]) - 1, 0);
}

TEXUP_PATCH Mix mix_by_rule(const Pixel& pixel) {
    const Cues& cues = pixel.cues;
    const Floats per_unit = 1 / (cues.unit + 0.08F * cues.predicted_contrast), relight = relighting(pixel);
    const Floats news = relight * unit_range(cues.error / (2 * cues.usual_error + 0.05F * cues.unit) - 1);
    const Floats change = square((0.6F * relight + 0.9F * news) * unit_range(cues.error * per_unit));
    const Floats surprise = greater(cues.error - 3.5F * cues.usual_error, 0) * per_unit;
    const Floats doubt = 0.01F + 0.4F * pixel.blur + 6 * square(pixel.excess * per_unit) + 1.5F * square(surprise) +
                         2 * square(news) + 20 * change + doubt_at_outlines(pixel);
    const Floats youth = 1 / (1 + 3.5F * pixel.state[0] / (1 + doubt * pixel.state[0]));
    const Floats past_glare = glare(pixel, pixel.past), sharp_glare = glare(pixel, pixel.sharp);
    return {.doubt = doubt,
            .near = closeness(pixel) * lesser(past_glare / glare(pixel, pixel.near), 2),
            .broad = 0.002F + (4 * change + 0.13F * square(youth)) * unit_range(past_glare / sharp_glare),
            .relight = greater(0.35F * relight, 0.8F * news),
            .resharpen = every(0.015F),
            .near_detail = 0.42F * pixel.blur / (1 + 0.5F * doubt),
            .broad_detail = Floats{},
            .near_softening = 0.35F * youth / sharp_glare,
            .broad_softening = Floats{},
            .memory = {Floats{}, Floats{}, Floats{}}};
}

}  // namespace texup::temporal::TEXUP_ISA
