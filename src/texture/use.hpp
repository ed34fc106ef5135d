#pragma once

#include <optional>
#include <string>

#include "api/texup/types.hpp"

namespace texup {

// What a model or a pack declares of a texture. It outranks what the texture's pixels and name suggest.
struct Use {
    std::string says;      // for messages, such as "the material's normalTexture"; empty if nothing is declared
    std::string material;  // whose maps share their edges
    std::optional<Kind> kind;
    bool is_blended = false;  // by the model's sampler, so that it is not seen as pixel art
    std::optional<AlphaUse> alpha;
    std::optional<float> cutoff;         // that alpha is tested against
    std::optional<Edge> edge_x, edge_y;  // empty for a repeat, which is also what a sampler does by default
    bool is_strip = false;               // of square frames, one below another
    bool is_fixed = false;               // its readers count in its texels, so it must keep its size

    // Takes in one more use of the same texture. Where the two differ, what harms less holds.
    void add(const Use& other);

    // Changes with all that decides a treatment.
    std::string fingerprint() const;
};

}  // namespace texup
