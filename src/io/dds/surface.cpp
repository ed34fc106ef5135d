#include "io/dds/surface.hpp"

#include <squish.h>

#include <cstring>

#include "base/parallel.hpp"
#include "io/bytes.hpp"
#include "io/dds/bc6h.hpp"
#include "io/dds/bc7.hpp"
#include "io/dds/header.hpp"
#include "io/dds/rare.hpp"
#include "io/oiio.hpp"

namespace texup {
namespace {

using Block = std::array<Rgba, 16>;

// Only BC1 has the three-colour mode with its transparent fourth.
void decode_colors(ByteView data, bool is_bc1, Block& block) {
    const std::array ends{field(data, 0, 2), field(data, 2, 2)};
    std::array<Rgba, 4> colors{};
    for (size_t i = 0; i < 2; ++i) {
        const uint32_t r = ends[i] >> 11, g = ends[i] >> 5 & 63, b = ends[i] & 31;
        colors[i] = {static_cast<uint8_t>(r << 3 | r >> 2), static_cast<uint8_t>(g << 2 | g >> 4),
                     static_cast<uint8_t>(b << 3 | b >> 2), 255};
    }
    const bool four = !is_bc1 || ends[0] > ends[1];
    for (size_t c = 0; c < 4; ++c) {
        const int first = colors[0][c], second = colors[1][c];
        colors[2][c] = four ? (2 * first + second + 1) / 3 : (first + second) / 2;
        colors[3][c] = four ? (first + 2 * second + 1) / 3 : 0;
    }
    const uint32_t indices = field(data, 4);
    for (size_t i = 0; i < 16; ++i) block[i] = colors[indices >> (2 * i) & 3];
}

// BC3's alpha, and each channel of BC4 and BC5. libsquish decodes the last two wrongly.
void decode_channel(ByteView data, bool is_signed, size_t channel, Block& block) {
    const int flip = is_signed ? 0x80 : 0, least = is_signed ? 1 : 0;
    const int first = std::max(data[0] ^ flip, least), second = std::max(data[1] ^ flip, least);
    const int steps = (data[0] ^ flip) > (data[1] ^ flip) ? 7 : 5;
    std::array<int, 8> values{first, second, 0, 0, 0, 0, least, 255};
    for (int i = 1; i < steps; ++i) values[i + 1] = ((steps - i) * first + i * second + steps / 2) / steps;
    const uint64_t indices = field(data, 2) | uint64_t{field(data, 6, 2)} << 32;
    for (size_t i = 0; i < 16; ++i) block[i][channel] = static_cast<uint8_t>(values[indices >> (3 * i) & 7]);
}

Block decode_block(const DdsFormat& format, ByteView data) {
    Block block{};
    if (format.codec <= DdsCodec::bc3) decode_colors(data.last(8), format.codec == DdsCodec::bc1, block);
    if (format.codec == DdsCodec::bc2) {
        for (size_t i = 0; i < 16; ++i) block[i][3] = 17 * (data[i / 2] >> (i % 2 * 4) & 15);
    }
    if (format.codec >= DdsCodec::bc3)
        decode_channel(data, format.is_signed, format.codec == DdsCodec::bc3 ? 3 : 0, block);
    if (format.codec == DdsCodec::bc5) decode_channel(data.last(8), format.is_signed, 1, block);
    return block;
}

void decode_blocks(const DdsFormat& format, ByteView data, Image& image) {
    const size_t size = format.row_bytes(1);
    for (size_t offset = 0; const Rect& rect : tiles_of(image.whole(), 4)) {
        const Block block = decode_block(format, data.subspan(offset, size));
        offset += size;
        for (int y = 0; y < rect.height; ++y) {
            for (int x = 0; x < rect.width; ++x) {
                std::copy_n(block[4 * y + x].begin(), image.channels,
                            image.row(rect.y + y) + (rect.x + x) * image.texel_bytes());
            }
        }
    }
}

// OpenImageIO decodes BC6H and BC7 well, given a header that it understands.
void decode_through_oiio(const DdsFormat& format, ByteView data, Image& image) {
    Bytes file = make_dds_header({format, image.width, image.height}, {});
    append(file, data);
    const Codec dds{"DDS", {}, {}, nullptr, {}, "dds"};
    image.bytes = std::move(oiio().read(file, {.format = &dds}, current_context()).parts[0].image.bytes);
}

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

void encode_with_squish(const DdsFormat& format, const Block& block, uint8_t* data) {
    constexpr std::array methods{squish::kDxt1, squish::kDxt3, squish::kDxt5, squish::kBc4, squish::kBc5};
    const int method = methods[static_cast<int>(format.codec) - static_cast<int>(DdsCodec::bc1)];
    squish::Compress(block[0].data(), data, method | squish::kColourClusterFit);
    // Signed endpoints are the offset ones with the top bit flipped.
    for (size_t i = 0; format.is_signed && i < format.row_bytes(1); i += 8) {
        data[i] ^= 0x80;
        data[i + 1] ^= 0x80;
    }
}

// Past the border, the last texel repeats.
template <class Texel>
std::array<Texel, 16> block_at(const Image& image, int left, int top, Texel blank) {
    std::array<Texel, 16> block;
    for (int i = 0; i < 16; ++i) {
        block[i] = blank;
        const uint8_t* row = image.row(std::min(top + i / 4, image.height - 1));
        std::memcpy(block[i].data(), row + std::min(left + i % 4, image.width - 1) * image.texel_bytes(),
                    image.texel_bytes());
    }
    return block;
}

void encode_block(const DdsFormat& format, const Image& image, int x, int y, uint8_t* data) {
    if (format.codec == DdsCodec::bc6h)
        return encode_bc6h(block_at(image, x, y, std::array<uint16_t, 3>{}), format.is_signed, data);
    const Block block = block_at(image, x, y, Rgba{0, 0, 0, 255});
    format.codec == DdsCodec::bc7 ? encode_bc7(block, data) : encode_with_squish(format, block, data);
}

}  // namespace

void decode_surface(const DdsFormat& format, ByteView data, Image& image) {
    if (format.codec >= DdsCodec::bc6h) return decode_through_oiio(format, data, image);
    if (format.has_blocks()) return decode_blocks(format, data, image);
    for (int y = 0; y < image.height; ++y) {
        const ByteView row = data.subspan(y * format.row_bytes(image.width), format.row_bytes(image.width));
        if (format.codec == DdsCodec::packed) {
            unpack_row(format.packing, row, image, y);
        } else if (format.codec == DdsCodec::plain) {
            copy_values(row.data(), format.row_bytes(1), image.row(y), image.texel_bytes(), image.width);
        } else {
            decode_rare_row(format, row, image, y);
        }
    }
    if (format.codec == DdsCodec::plain) flip_signs(format, image);
}

Bytes encode_surface(const DdsFormat& format, const Image& image) {
    if (format.codec == DdsCodec::plain) return encode_plain(format, image);
    Bytes data(format.level_bytes(image.width, image.height));
    Packing packing = format.packing;
    if (packing.masks[0] == 0 && !image.has_alpha)
        std::swap(packing.masks[0], packing.masks[3]);  // grey, as alpha alone
    const size_t row_size = format.row_bytes(image.width);
    parallel_for(static_cast<int>(data.size() / row_size), [&](int row) {
        uint8_t* stored = &data[row * row_size];
        if (format.codec == DdsCodec::packed) return pack_row(packing, image, row, stored);
        if (!format.has_blocks()) return encode_rare_row(format, image, row, stored);
        for (int x = 0; x < image.width; x += 4) encode_block(format, image, x, 4 * row, stored + format.row_bytes(x));
    });
    return data;
}

}  // namespace texup
