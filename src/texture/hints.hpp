#pragma once

#include <optional>
#include <string>
#include <vector>

#include "image/compression.hpp"

namespace texup {

// What is known about a texture apart from its pixels.
struct Hints {
    std::string name;          // of its file
    std::optional<bool> srgb;  // if the file says
    bool swizzled = false;     // colour and alpha hold something else, as in DXT5nm or YCoCg
    bool alpha_is_data = false;
    bool rebuilt_z = false;   // the file has two channels of a normal, and blue is computed
    bool lossy = false;       // compression has added noise
    Compression compression;  // as far as a model can be told
    std::vector<int> labels;  // channels of identifiers, which must never be mixed
};

}  // namespace texup
