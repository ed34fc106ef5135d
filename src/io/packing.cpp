#include "io/packing.hpp"

#include <bit>
#include <cstring>

#include "base/error.hpp"

namespace texup {
namespace {

struct Field {
    int channel, shift;
    uint32_t top;
};

std::vector<Field> fields_of(const Packing& packing, const Layout& layout) {
    std::vector<Field> fields;
    for (int i = 0; i < 4; ++i) {
        if (packing.masks[i] == 0 || (i == 3 ? !layout.has_alpha : i >= layout.colors)) continue;
        const int shift = std::countr_zero(packing.masks[i]);
        fields.push_back({i == 3 ? layout.alpha() : i, shift, packing.masks[i] >> shift});
    }
    return fields;
}

// Neither factor passes 16 bits.
uint32_t rescaled(uint32_t value, uint32_t from, uint32_t to) {
    return from == to ? value : (value * to + from / 2) / from;
}

template <class T>
void unpack_fields(const Packing& packing, const std::vector<uint32_t>& words, const Layout& layout, T* texels) {
    for (const Field field : fields_of(packing, layout)) {
        T* value = texels + field.channel;
        for (const uint32_t word : words) {
            *value = static_cast<T>(rescaled((word ^ packing.signs) >> field.shift & field.top, field.top, T(~0U)));
            value += layout.channels;
        }
    }
}

template <class T>
void pack_fields(const Packing& packing, const T* texels, const Layout& layout, std::vector<uint32_t>& words) {
    const ptrdiff_t step = layout.channels;
    for (const Field field : fields_of(packing, layout)) {
        const T* value = texels + field.channel;
        for (uint32_t& word : words) {
            word = (word & ~(field.top << field.shift)) | rescaled(*value, T(~0U), field.top) << field.shift;
            value += step;
        }
    }
}

}  // namespace

Layout Packing::layout(int width, int height) const {
    int widest = 0;
    if (bytes < 1 || bytes > 4) fail("{} bits to a texel are not supported", int64_t{bytes} * 8);
    for (const uint32_t mask : masks) {
        const int bits = std::popcount(mask);
        if (mask != 0 &&
            (bits + std::countr_zero(mask) + std::countl_zero(mask) != 32 || 32 - std::countl_zero(mask) > 8 * bytes)) {
            fail("its channel mask {:#x} is not valid", mask);
        }
        widest = std::max(widest, bits);
    }
    if (widest == 0 || widest > 16) fail("channels of {} bits are not supported", widest);
    const bool grey = (masks[1] == 0 || masks[1] == masks[0]) && (masks[2] == 0 || masks[2] == masks[0]);
    const int colors = grey ? 1 : 3;
    return {width, height, colors + (masks[3] != 0), widest > 8 ? Depth::u16 : Depth::u8, colors, masks[3] != 0};
}

void unpack_row(const Packing& packing, ByteView words, Image& image, int y) {
    std::vector<uint32_t> values(image.width);
    for (size_t x = 0; x < values.size(); ++x) {
        for (int i = 0; i < packing.bytes; ++i) values[x] |= uint32_t{words[x * packing.bytes + i]} << (8 * i);
    }
    if (image.depth == Depth::u8) return unpack_fields(packing, values, image, image.row(y));
    unpack_fields(packing, values, image, reinterpret_cast<uint16_t*>(image.row(y)));
}

void pack_row(const Packing& packing, const Image& image, int y, uint8_t* words, uint32_t filler) {
    std::vector<uint32_t> values(image.width, filler);
    if (image.depth == Depth::u8) {
        pack_fields(packing, image.row(y), image, values);
    } else {
        pack_fields(packing, reinterpret_cast<const uint16_t*>(image.row(y)), image, values);
    }
    const Packing p = packing;
    for (const uint32_t value : values) {
        for (int i = 0; i < p.bytes; ++i) *words++ = static_cast<uint8_t>((value ^ p.signs) >> (8 * i));
    }
}

void unpack_indices(ByteView packed, int bits, std::span<uint8_t> indices) {
    for (size_t i = 0; i < indices.size(); ++i) {
        indices[i] = packed[i * bits / 8] >> (8 - bits - i * bits % 8) & ((1 << bits) - 1);
    }
}

void pack_indices(ByteView indices, int bits, uint8_t* packed) {
    std::fill_n(packed, (indices.size() * bits + 7) / 8, 0);
    for (size_t i = 0; i < indices.size(); ++i) packed[i * bits / 8] |= indices[i] << (8 - bits - i * bits % 8);
}

}  // namespace texup
