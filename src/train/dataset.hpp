#pragma once

#include "base/file.hpp"
#include "base/random.hpp"
#include "image/image.hpp"
#include "train/recipe.hpp"

namespace texup {

// A piece of a texture as 8-bit RGB.
struct Example {
    Image full;
    bool is_color = true;
};

struct Dataset {
    std::vector<Example> fitted, held_out;
    uint64_t fingerprint = 0;  // of the pixels
};

// Cuts the textures into tiles and holds some out, or takes those from `validation` if it names any files.
// `note` hears of each file that is passed over.
Dataset load_dataset(const std::vector<Path>& files, const std::vector<Path>& validation, const Recipe& recipe,
                     const std::function<void(const std::string&)>& note);

struct Crop {
    Planes input, hints;  // with the halo of a patch
    Planes target;
    Rect judged, seen;  // the parts of the target that the loss on texels and LPIPS take
    float perceptual_share = 1;
};

// From a random place in a random example, flipped and turned at random.
Crop draw_crop(const std::vector<Example>& examples, const Recipe& recipe, Random& random);

}  // namespace texup
