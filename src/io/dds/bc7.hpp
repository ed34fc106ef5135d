#pragma once

#include <array>
#include <cstdint>

namespace texup {

// Sixteen RGBA texels, row by row, to 16 bytes.
void encode_bc7(const std::array<std::array<uint8_t, 4>, 16>& block, uint8_t* data);

}  // namespace texup
