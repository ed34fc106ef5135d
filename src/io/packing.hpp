#pragma once

#include "base/file.hpp"
#include "image/image.hpp"

namespace texup {

// Texels as bit fields of a little-endian word, as BMP, TGA and DDS store them.
struct Packing {
    int bytes = 0;
    std::array<uint32_t, 4> masks{};  // red or grey, green, blue, alpha
    uint32_t signs = 0;               // top bits of signed fields, which are read with an offset

    bool operator==(const Packing&) const = default;

    // Fails for masks that make no sense.
    Layout layout(int width, int height) const;
};

constexpr Packing grey8{1, {0xff}}, grey_alpha8{2, {0xff, 0, 0, 0xff00}};
constexpr Packing bgr555{2, {0x7c00, 0x3e0, 0x1f}}, bgra5551{2, {0x7c00, 0x3e0, 0x1f, 0x8000}};
constexpr Packing bgr8{3, {0xff0000, 0xff00, 0xff}}, bgrx8{4, bgr8.masks},
    bgra8{4, {0xff0000, 0xff00, 0xff, 0xff000000}};

// `image` has the packing's layout.
void unpack_row(const Packing& packing, ByteView words, Image& image, int y);

// Bits of no field are taken from `filler`, as is alpha if the image has none.
void pack_row(const Packing& packing, const Image& image, int y, uint8_t* words, uint32_t filler = ~0U);

// Indices of 1 to 8 bits, the first in the highest bits of a byte.
void unpack_indices(ByteView packed, int bits, std::span<uint8_t> indices);
void pack_indices(ByteView indices, int bits, uint8_t* packed);

}  // namespace texup
