#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "image/compression.hpp"
#include "texture/cube.hpp"
#include "texture/use.hpp"

namespace texup {

// What the files that belong with a texture say of it.
struct Kinship {
    std::string relatives;  // for messages, such as "the material's maps"
    std::optional<Edges> edges;
    std::shared_ptr<const Borders> borders;
};

// What is known about a texture apart from its pixels.
struct Hints {
    std::string name;          // of its file
    std::optional<bool> srgb;  // if the file says
    bool swizzled = false;     // colour and alpha hold something else, as in DXT5nm or YCoCg
    bool alpha_is_data = false;
    bool rebuilt_z = false;        // the file has two channels of a normal, and blue is computed
    bool lossy = false;            // compression has added noise
    Compression compression;       // as far as a model can be told
    std::optional<Size> cells;     // that are separate pictures
    std::optional<float> no_data;  // as a loaded value
    Kinship kinship;
    Use use;
    std::vector<int> labels;  // channels of identifiers, which must never be mixed
};

}  // namespace texup
