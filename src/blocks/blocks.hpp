#pragma once

#include <cstdint>

// The block compression of GPUs, which stores 4×4 texels in 8 or 16 bytes.
namespace texup {

enum class BlockCodec { bc1, bc2, bc3, bc4, bc5, bc6h, bc7 };

constexpr int block_bytes(BlockCodec codec) { return codec == BlockCodec::bc1 || codec == BlockCodec::bc4 ? 8 : 16; }

// Four rows of interleaved texels: halves for BC6H, and otherwise bytes. Signed bytes are offset, so that 128 is zero.
struct BlockRow {
    BlockCodec codec;
    bool is_signed;
    int block_size, width, channels;
    const uint8_t* rows[4];
    uint8_t* blocks;
};

struct Image;

// Each is for a whole image, whose layout the caller has set. Past its border, the last texel repeats.
void encode_blocks(BlockCodec codec, bool is_signed, const Image& image, uint8_t* blocks);
void decode_blocks(BlockCodec codec, bool is_signed, const uint8_t* blocks, Image& image);

}  // namespace texup
