#pragma once

#include "api/texup/texup.hpp"
#include "base/context.hpp"
#include "base/error.hpp"
#include "metrics/scores.hpp"
#include "texture/treatment.hpp"

// From the library's types to ours.
namespace texup {

Image image_of(const TextureView& view);
Treatment treatment_for(const Image& image, const Options& options, bool in_sampler);
Scoring scoring_with(const std::string& lpips_weights);
Comparison comparison_of(const Scores& scores);

// In the caller's context, and with the library's exceptions.
template <class Work>
auto as_library_call(const Context& context, Work work) try {
    const ContextScope scope(context);
    return work();
} catch (const UsageError& error) {
    throw WrongRequest(error.what());
} catch (const Interrupted&) {
    fail("stopped");
}

}  // namespace texup
