#include "io/dds/surface.hpp"

#include <cstring>

#include "base/parallel.hpp"
#include "blocks/blocks.hpp"
#include "io/dds/rare.hpp"

namespace texup {
namespace {

void copy_values(const uint8_t* from, size_t from_step, uint8_t* to, size_t to_step, size_t count) {
    for (size_t i = 0; i < count; ++i)
        std::memcpy(to + i * to_step, from + i * from_step, std::min(from_step, to_step));
}

// Signed 16-bit values are held with an offset, so that zero is mid-grey.
void flip_signs(const DdsFormat& format, Image& image) {
    for (size_t i = 1; format.is_signed && i < image.bytes.size(); i += 2) image.bytes[i] ^= 0x80;
}

Bytes encode_plain(const DdsFormat& format, const Image& image) {
    Image stored(Layout{image.width, image.height, format.channels, image.depth});
    for (int y = 0; y < image.height; ++y) {
        Planes row = load(image, {0, y, image.width, 1});
        Plane opaque(image.width, 1);
        std::ranges::fill(opaque.values(), 1.0F);
        row.resize(format.channels, opaque);
        store(row, stored, 0, y);
    }
    flip_signs(format, stored);
    return {stored.bytes.begin(), stored.bytes.end()};
}

}  // namespace

void decode_surface(const DdsFormat& format, ByteView data, Image& image) {
    if (format.has_blocks()) return decode_blocks(format.blocks(), format.is_signed, data.data(), image);
    parallel_rows(image.width, image.height, [&](int y) {
        const ByteView row = data.subspan(y * format.row_bytes(image.width), format.row_bytes(image.width));
        if (format.codec == DdsCodec::packed) {
            unpack_row(format.packing, row, image, y);
        } else if (format.codec == DdsCodec::plain) {
            copy_values(row.data(), format.row_bytes(1), image.row(y), image.texel_bytes(), image.width);
        } else {
            decode_rare_row(format, row, image, y);
        }
    });
    if (format.codec == DdsCodec::plain) flip_signs(format, image);
}

Bytes encode_surface(const DdsFormat& format, const Image& image) {
    if (format.codec == DdsCodec::plain) return encode_plain(format, image);
    Bytes data(format.level_bytes(image.width, image.height));
    if (format.has_blocks()) {
        encode_blocks(format.blocks(), format.is_signed, image, data.data());
        return data;
    }
    Packing packing = format.packing;
    if (packing.masks[0] == 0 && !image.has_alpha)
        std::swap(packing.masks[0], packing.masks[3]);  // grey, as alpha alone
    const size_t row_size = format.row_bytes(image.width);
    parallel_for(static_cast<int>(data.size() / row_size), [&](int row) {
        uint8_t* stored = &data[row * row_size];
        if (format.codec == DdsCodec::packed) return pack_row(packing, image, row, stored);
        encode_rare_row(format, image, row, stored);
    });
    return data;
}

}  // namespace texup
