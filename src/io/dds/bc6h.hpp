#pragma once

#include <array>
#include <cstdint>

namespace texup {

// Sixteen RGB texels, as the bits of half floats, to 16 bytes. The format has no infinity or NaN, which become its
// largest value and zero.
void encode_bc6h(const std::array<std::array<uint16_t, 3>, 16>& block, bool is_signed, uint8_t* data);

}  // namespace texup
