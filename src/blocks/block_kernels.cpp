// Encodes a row of blocks, with one block in each lane. It is compiled for each instruction set, as kernels.cpp is.
#include <cstddef>
#include <cstring>

#include "blocks/blocks.hpp"
#include "blocks/line_fit.hpp"
#include "network/kernels.hpp"

namespace texup::TEXUP_ISA {
namespace {

// Four words of each block.
using Words = Ints[4];

void load_blocks(const BlockRow& row, int first, Texels& texels) {
    const bool is_half = row.codec == BlockCodec::bc6h;
    const int size = is_half ? 2 : 1;
    Ints values[4][16] = {};
    for (int lane = 0; lane < lane_count; ++lane) {
        for (int i = 0; i < 16; ++i) {
            const int x = 4 * (first + lane) + i % 4;
            const uint8_t* texel =
                row.rows[i / 4] + static_cast<ptrdiff_t>(x < row.width ? x : row.width - 1) * row.channels * size;
            for (int c = 0; c < row.channels; ++c, texel += size)
                values[c][i][lane] = is_half ? texel[0] | texel[1] << 8 : texel[0];
        }
    }
    for (int i = 0; i < 64; ++i) {
        Ints value = i / 16 == 3 && row.channels < 4 ? Ints{} + 255 : values[i / 16][i % 16];
        if (is_half) {
            // Infinity becomes the largest half, and NaN becomes 0.
            const Ints own = value & 0x7fff, finite = own > 0x7c00 ? Ints{} : own == 0x7c00 ? own - 1 : own;
            value = value == own ? finite : row.is_signed ? -finite : Ints{};
        }
        texels[i / 16][i % 16] = to_floats(value);
    }
}

// BC1's own blocks may instead have three colours and a clear texel.
void encode_colors(const Texels& texels, bool may_be_clear, Ints* words) {
    Ints clear[16] = {}, has_clear{};
    for (int i = 0; may_be_clear && i < 16; ++i) has_clear |= clear[i] = texels[3][i] < 128;
    const Points<3> points(texels, [&](int i) { return clear[i] ? every(0) : every(1); });
    Fit<3> fit = fit_line(points, {{5, 6, 5}, Parity::none, {3, false}}, 5, 3);
    if (any(has_clear)) {
        Fit<3> of_three = fit_line(points, {{5, 6, 5}, Parity::none, {2, false}}, 2, 2);
        of_three.error = has_clear ? every(-1) : every(1e30F);
        fit.take_better(of_three);
    }
    const auto packed = [](const Floats(&codes)[3]) { return to_ints(codes[0] * 2048 + codes[1] * 32 + codes[2]); };
    const Ints from = packed(fit.codes.from), to = packed(fit.codes.to), last = has_clear + 3;
    const Ints turns = has_clear ? from > to : from < to;  // their order tells the two kinds apart
    words[0] = turns ? to | from << 16 : from | to << 16;
    words[1] = Ints{};
    for (int i = 0; i < 16; ++i) {
        const Ints own = to_ints(fit.indices[i]), step = from == to ? Ints{} : turns ? last - own : own;
        words[1] |= (clear[i] ? Ints{} + 3 : step == 0 ? step : step == last ? Ints{} + 1 : step + 1) << (2 * i);
    }
}

// Eight values on a line, or six and the two extremes.
void encode_channel(const PerTexel& channel, bool is_signed, Ints* words) {
    const float least = is_signed ? 1 : 0;
    Ints extreme[16], has_extreme{};
    for (int i = 0; i < 16; ++i) has_extreme |= extreme[i] = (channel[i] <= least) | (channel[i] == 255);
    Fit<1> fit = fit_line(Points<1>(&channel, [&](int i) { return exactness(channel[i]); }),
                          {{8}, Parity::none, {7, false}, least}, 6, 2);
    Ints of_six{};
    if (any(has_extreme)) {
        Fit<1> other = fit_line(Points<1>(&channel, [&](int i) { return extreme[i] ? every(0) : every(1); }),
                                {{8}, Parity::none, {5, false}, least}, 4, 2);
        other.error = has_extreme ? other.error : every(1e30F);
        of_six = other.error < fit.error;
        fit.take_better(other);
    }
    const Ints from = to_ints(fit.codes.from[0]), to = to_ints(fit.codes.to[0]), last = 7 + 2 * of_six;
    const Ints turns = of_six ? from > to : from < to;
    Ints halves[2] = {};
    for (int i = 0; i < 16; ++i) {
        const Ints own = to_ints(fit.indices[i]), step = from == to ? Ints{} : turns ? last - own : own;
        const Ints index = of_six & extreme[i] ? 6 - (channel[i] == 255)
                           : step == 0         ? step
                           : step == last      ? Ints{} + 1
                                               : step + 1;
        halves[i / 8] |= index << (3 * (i % 8));
    }
    // Signed ends are the offset ones with the top bit flipped.
    words[0] = ((turns ? to | from << 8 : from | to << 8) ^ (is_signed ? 0x8080 : 0)) | halves[0] << 16;
    words[1] = halves[0] >> 16 | halves[1] << 8;
}

void encode_simple(const BlockRow& row, const Texels& texels, Words& words) {
    using enum BlockCodec;
    if (row.codec == bc1) encode_colors(texels, true, words);
    if (row.codec == bc2 || row.codec == bc3) encode_colors(texels, false, words + 2);
    for (int i = 0; row.codec == bc2 && i < 16; ++i)
        words[i / 8] |= to_ints(rounded(texels[3][i] * (1.0F / 17))) << (4 * (i % 8));
    if (row.codec >= bc3) encode_channel(texels[row.codec == bc3 ? 3 : 0], row.is_signed, words);
    if (row.codec == bc5) encode_channel(texels[1], row.is_signed, words + 2);
}

BlockFields<int> in_lane(const BlockFields<Ints>& all, int lane) {
    BlockFields<int> one{all.mode[lane], all.partition[lane], all.rotation[lane], all.swapped[lane], {}, {}};
    for (int i = 0; i < 24; ++i) one.ends[i / 4][i % 4] = all.ends[i / 4][i % 4][lane];
    for (int i = 0; i < 32; ++i) one.indices[i / 16][i % 16] = all.indices[i / 16][i % 16][lane];
    return one;
}

}  // namespace

void encode_block_row(const BlockRow& row) {
    const int count = (row.width + 3) / 4, size = row.block_size;
    uint8_t* block = row.blocks;
    for (int first = 0; first < count; first += lane_count) {
        Texels texels;
        load_blocks(row, first, texels);
        const int lanes = count - first < lane_count ? count - first : lane_count;
        if (row.codec < BlockCodec::bc6h) {
            Words words = {};
            encode_simple(row, texels, words);
            for (int lane = 0; lane < lanes; ++lane, block += size) {
                const int own[4] = {words[0][lane], words[1][lane], words[2][lane], words[3][lane]};
                std::memcpy(block, own, size);
            }
            continue;
        }
        BlockFields<Ints> fields{};
        row.codec == BlockCodec::bc7 ? encode_bc7(texels, fields) : encode_bc6h(texels, row.is_signed, fields);
        for (int lane = 0; lane < lanes; ++lane, block += size)
            (row.codec == BlockCodec::bc7 ? pack_bc7 : pack_bc6h)(in_lane(fields, lane), block);
    }
}

}  // namespace texup::TEXUP_ISA
