#pragma once

#include "temporal/accumulator.hpp"

namespace texup::temporal {

// Runs some frames, and follows their loss back through the history. It keeps its buffers from call to call.
class Unroller {
public:
    // The loss: a PSNR, negated, in which flicker counts extra. Its derivative by the weights is then in gradient().
    // That is exact for one frame; over more, it leaves out the paths through the cues and the warp's limit.
    double run(const BlendModel& model, Accumulator& accumulator, std::span<const Frame> frames,
               std::span<const Grid<Light>> references);

    const std::vector<float>& gradient() const { return gradient_; }

private:
    double find_slopes(std::span<const Grid<Light>> references);
    void back_through_run(const BlendModel& model, const Tape& tape, const Run& run);
    void back_through_samples(const Tape& tape);

    std::vector<Tape> tapes_;
    std::vector<Grid<Light>> pictures_, slopes_;

    // Derivatives of the loss: by this frame's history, by the one before it, and by the evidence.
    History after_, before_;
    Grid<Light> by_predicted_, by_drift_;
    std::vector<AlignedFloats> deltas_;
    std::vector<float> gradient_;
};

// Close to sRGB's curve, and gentler above white.
Light tone(const Light& light);

}  // namespace texup::temporal
