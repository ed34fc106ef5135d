#pragma once

#include "stages/stages.hpp"
#include "texture/hints.hpp"

namespace texup {

struct ChannelFacts {
    Range range;                                 // of its finite values, without `no_data`
    bool rests_low = false, rests_high = false;  // many texels have that end of the range, as a plain ground does
    std::vector<float> codes;                    // all its values in order, if they are few and each is used often
    std::optional<float> no_data;                // a value far from all the others, that many texels have

    bool is_constant() const { return range.low == range.high && !no_data; }
    bool is_coded() const;  // its codes lie too far apart to be the rounding of a faint picture
};

// What is true of a whole source.
struct Facts {
    std::vector<ChannelFacts> channels;
    bool grey = true;
    bool color_above_alpha = false;  // though it is premultiplied: light that is added
    std::optional<ConstantSum> sum;
    std::string non_finite;  // describes such texels, if there are any
};

// In one pass over the texels. Channels of identifiers are left out.
Facts gather_facts(const Image& image, const Hints& hints);

}  // namespace texup
