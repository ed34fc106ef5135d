#pragma once

#include "temporal/gather.hpp"

// A pixel is a running mean. The methods differ only in the recipe that they give each.
namespace texup::temporal {

struct Mix {
    float doubt;                      // the history counts for at most 1 / doubt samples
    float near, broad;                // the weights of the narrow and the Lanczos reconstruction
    float relight;                    // the share of the drift that is added to the history
    float resharpen;                  // of the history, against the blur of reading it
    float near_detail, broad_detail;  // the share of the history's detail that each reconstruction is given
    float near_softening, broad_softening;
    Eigen::Array3f memory;
};

// The three pictures that are averaged, and their weights.
struct Candidates {
    Light past, near, broad;
    float kept, total;

    EIGEN_ALWAYS_INLINE Candidates(const Pixel& pixel, const Mix& mix)
        : past(pixel.past + mix.relight * pixel.cues->drift + mix.resharpen * (pixel.past - pixel.soft_past)),
          near(pixel.near + mix.near_detail * (pixel.past - pixel.near_predicted) +
               mix.near_softening * (pixel.sharp - pixel.near)),
          broad(pixel.sharp + mix.broad_detail * (pixel.past - pixel.soft_predicted) +
                mix.broad_softening * (pixel.soft - pixel.sharp)),
          // A reactive share of r leaves the history at most 1 - r of the pixel.
          kept(pixel.valid * pixel.state[0] /
               (1 + (mix.doubt + pixel.reactive / (mix.near + mix.broad)) * pixel.state[0])),
          total(kept + mix.near + mix.broad) {}

    EIGEN_ALWAYS_INLINE Light mean(const Mix& mix) const {
        return broad + (kept * (past - broad) + mix.near * (near - broad)) * (1 / total);
    }
};

EIGEN_ALWAYS_INLINE void blend(const Pixel& pixel, const Mix& mix, Light& color, Light& state) {
    const Candidates candidates(pixel, mix);
    color = pixel.cues->allowed.clamp(candidates.mean(mix));
    state = {candidates.total * (1 - pixel.reactive), mix.memory[0], mix.memory[1], mix.memory[2]};
}

// A running mean still trembles with each new sample. Where nothing moves, the picture follows small changes slowly.
// The history never sees this.
EIGEN_ALWAYS_INLINE void steady(const Pixel& pixel, const Light& color, Light& shown) {
    if (pixel.valid < 1 || pixel.speed > 0.005F) {
        shown = color;
        return;
    }
    const Light change = color - shown;
    const float size = 5 * brightness(change.abs()) / pixel.cues->unit, youth = 1 / (1 + pixel.state[0]);
    const float lag = std::max(0.8F - size * size - youth * youth, 0.0F);
    shown = pixel.cues->allowed.clamp(color - lag * change);
}

// The mix of `taau` and `locks`. The first has no locks, reactive mask or uncovered pixels in its evidence.
Mix mix_by_rule(const Pixel& pixel);

}  // namespace texup::temporal
