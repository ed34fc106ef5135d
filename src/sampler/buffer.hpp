#pragma once

#include "api/texup/texup.hpp"
#include "texture/treatment.hpp"

// From the library's types to ours.
namespace texup {

Image image_of(const TextureView& view);
Treatment treatment_for(const Image& image, const Options& options, bool in_sampler);

}  // namespace texup
