#pragma once

#include "texture/treatment.hpp"

namespace texup {

// The `count` levels below `top`, each an area average of the one above: in linear light if `srgb`, weighted by
// coverage, with the length of normals and the share of a cut-out that passes the alpha test held.
std::vector<Image> make_mips(const Image& top, int count, const Treatment& treatment, bool srgb);

}  // namespace texup
