#pragma once

#include "base/option.hpp"
#include "texture/settings.hpp"

namespace texup {

// Those that say how one texture is enlarged. Where one changes what another does, the later one wins.
std::vector<Option<Settings>> texture_options();

Option<Settings> device_option();

// Comes after the options that are for all files, and before those of any section. It opens the GPU, and returns what
// the user should hear of that, if anything.
std::string settle_for_all_files(Settings& settings);

}  // namespace texup
