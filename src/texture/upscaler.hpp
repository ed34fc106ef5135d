#pragma once

#include "pipeline/pipeline.hpp"
#include "texture/treatment.hpp"

namespace texup {

// The stages that a treatment puts round whatever brings its texture to size.
std::vector<Stage> stages_of(const Treatment& treatment, const Layout& source, const Layout& target);

// Carries a treatment out. `source` must outlive it. The result has the source's channels, with the depth and the
// premultiplication of `target`.
Pipeline upscaler(const Image& source, const Treatment& treatment, const Layout& target);

inline Pipeline upscaler(const Image& source, const Treatment& treatment) {
    return upscaler(source, treatment, source);
}

}  // namespace texup
