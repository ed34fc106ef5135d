#pragma once

#include "sequence/sequence.hpp"
#include "temporal/accumulator.hpp"

namespace texup::temporal {

enum class FrameFormat { exr, png };
constexpr auto names(FrameFormat) { return std::array{"exr", "png"}; }

struct SequenceRequest {
    Path output;
    SequenceOptions options;
    Method method = Method::learned;
    Path model;  // empty for the shipped one
    float sharpen = 0;
    FrameFormat format = FrameFormat::exr;
    Existing existing = Existing::keep;
};

struct FrameResult {
    const FrameFile& frame;
    bool cut;
    double seconds;  // apart from reading and writing
};

// Writes nothing if any output is taken. `done` hears of each frame once it is written.
void upscale_sequence(const Sequence& sequence, const SequenceRequest& request,
                      const std::function<void(const FrameResult&)>& done);

}  // namespace texup::temporal
