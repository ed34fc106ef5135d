#include "blocks/blocks.hpp"

#include <cstring>

#include "base/parallel.hpp"
#include "blocks/bptc.hpp"
#include "image/image.hpp"
#include "io/bytes.hpp"
#include "network/dispatch.hpp"

namespace texup {
namespace {

using Block = uint8_t[16][4];

// Only BC1 has the three-colour mode with its transparent fourth.
void decode_colors(ByteView data, bool is_bc1, Block& block) {
    const std::array ends{field(data, 0, 2), field(data, 2, 2)};
    std::array<std::array<uint8_t, 4>, 4> colors{};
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
    for (size_t i = 0; i < 16; ++i) std::ranges::copy(colors[indices >> (2 * i) & 3], block[i]);
}

// BC3's alpha, and each channel of BC4 and BC5.
void decode_channel(ByteView data, bool is_signed, size_t channel, Block& block) {
    const int flip = is_signed ? 0x80 : 0, least = is_signed ? 1 : 0;
    const int first = std::max(data[0] ^ flip, least), second = std::max(data[1] ^ flip, least);
    const int steps = (data[0] ^ flip) > (data[1] ^ flip) ? 7 : 5;
    std::array<int, 8> values{first, second, 0, 0, 0, 0, least, 255};
    for (int i = 1; i < steps; ++i) values[i + 1] = ((steps - i) * first + i * second + steps / 2) / steps;
    const uint64_t indices = field(data, 2) | uint64_t{field(data, 6, 2)} << 32;
    for (size_t i = 0; i < 16; ++i) block[i][channel] = static_cast<uint8_t>(values[indices >> (3 * i) & 7]);
}

void decode_block(BlockCodec codec, bool is_signed, ByteView data, Block& block) {
    using enum BlockCodec;
    if (codec == bc7) return decode_bc7(data.data(), block);
    if (codec <= bc3) decode_colors(data.last(8), codec == bc1, block);
    for (size_t i = 0; codec == bc2 && i < 16; ++i) block[i][3] = 17 * (data[i / 2] >> (i % 2 * 4) & 15);
    if (codec >= bc3) decode_channel(data, is_signed, codec == bc3 ? 3 : 0, block);
    if (codec == bc5) decode_channel(data.last(8), is_signed, 1, block);
}

template <class Value, class Decode>
void decode_row(const uint8_t* blocks, size_t size, int top, Image& image, Decode decode) {
    for (const Rect& rect : tiles_of({0, top, image.width, std::min(4, image.height - top)}, 4)) {
        Value texels[16][4] = {};
        decode(ByteView(blocks + rect.x / 4 * size, size), texels);
        for (int y = 0; y < rect.height; ++y) {
            auto* row = reinterpret_cast<Value*>(image.row(top + y) + rect.x * image.texel_bytes());
            for (int x = 0; x < rect.width; ++x) {
                for (int c = 0; c < image.channels; ++c) *row++ = texels[4 * y + x][c];
            }
        }
    }
}

}  // namespace

void encode_blocks(BlockCodec codec, bool is_signed, const Image& image, uint8_t* blocks) {
    const size_t row_size = static_cast<size_t>(image.width + 3) / 4 * block_bytes(codec);
    parallel_for((image.height + 3) / 4, [&](int y) {
        BlockRow row{codec, is_signed, block_bytes(codec), image.width, image.channels, {}, blocks + y * row_size};
        for (int i = 0; i < 4; ++i) row.rows[i] = image.row(std::min(4 * y + i, image.height - 1));
        active_kernels().encode_blocks(row);
    });
}

void decode_blocks(BlockCodec codec, bool is_signed, const uint8_t* blocks, Image& image) {
    const size_t size = block_bytes(codec), row_size = (image.width + 3) / 4 * size;
    parallel_for((image.height + 3) / 4, [&](int y) {
        if (codec == BlockCodec::bc6h) {
            decode_row<uint16_t>(blocks + y * row_size, size, 4 * y, image,
                                 [=](ByteView data, auto& texels) { decode_bc6h(data.data(), is_signed, texels); });
        } else {
            decode_row<uint8_t>(blocks + y * row_size, size, 4 * y, image,
                                [=](ByteView data, auto& texels) { decode_block(codec, is_signed, data, texels); });
        }
    });
}

}  // namespace texup
