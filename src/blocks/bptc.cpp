#include "blocks/bptc.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

namespace texup {
namespace {

using Fields = BlockFields<int>;

// Walks a block from its lowest bit, so that one description of a layout serves for reading and for writing.
template <bool Reads>
struct Bits {
    __extension__ unsigned __int128 block = 0;
    int place = 0;

    // `count` bits of the value, from bit `first` up.
    void operator()(int& value, int count, int first = 0) {
        if (count == 0) return;
        const int mask = (1 << count) - 1;
        if constexpr (Reads)
            value |= (static_cast<int>(block >> place) & mask) << first;
        else
            block |= static_cast<decltype(block)>(value >> first & mask) << place;
        place += count;
    }
};

int subset_of(const Partition& shape, int texel) { return shape.subsets[texel] - '0'; }

template <class Walk>
void walk_indices(Walk& bits, const Partition& shape, int (&indices)[16], int count) {
    for (int texel = 0; texel < 16; ++texel)
        bits(indices[texel], count - (texel == shape.anchors[subset_of(shape, texel)]));
}

template <class Walk>
void walk_bc7(Walk& bits, const Bc7Mode& mode, Fields& fields) {
    const int extra = mode.parity != Parity::none;
    int mark = 1 << fields.mode;
    bits(mark, fields.mode + 1);
    bits(fields.partition, mode.partition_bits);
    bits(fields.rotation, mode.alpha_index_bits > 0 ? 2 : 0);
    bits(fields.swapped, fields.mode == 4 ? 1 : 0);
    for (int c = 0; c < 4; ++c) {
        for (int end = 0; end < 2 * mode.subsets; ++end)
            bits(fields.ends[end][c], c < 3 ? mode.color_bits : mode.alpha_bits, extra);
    }
    for (int end = 0; extra && end < 2 * mode.subsets; ++end) {
        if (mode.parity == Parity::each || end % 2 == 0) bits(fields.ends[end][0], 1);
        for (int& code : fields.ends[end]) code |= fields.ends[mode.parity == Parity::each ? end : end / 2 * 2][0] & 1;
    }
    const Partition& shape = partition(mode.subsets, fields.partition);
    walk_indices(bits, shape, fields.indices[fields.swapped], mode.index_bits);
    if (mode.alpha_index_bits > 0) walk_indices(bits, shape, fields.indices[1 - fields.swapped], mode.alpha_index_bits);
}

int index_bits(const Bc7Mode& mode, const Fields& fields, int set) {
    return set == fields.swapped ? mode.index_bits : mode.alpha_index_bits;
}

// Which indices a channel follows.
int set_of(const Bc7Mode& mode, int channel) { return channel == 3 && mode.alpha_index_bits > 0; }

template <class Walk>
void walk_bc6h(Walk& bits, Fields& fields) {
    const Bc6hMode& mode = bc6h_modes[fields.mode];
    int code = mode.code;
    bits(code, mode.code_bits);
    const auto digit = [](char letter) { return letter >= 'a' ? letter - 'a' + 10 : letter - '0'; };
    for (std::string_view rest = mode.layout; !rest.empty(); rest.remove_prefix(std::min<size_t>(5, rest.size()))) {
        int& value = fields.ends[digit(rest[1])][rest[0] == 'r' ? 0 : rest[0] == 'g' ? 1 : 2];
        const int first = digit(rest[2]), last = digit(rest[3]);
        if (first <= last) bits(value, last - first + 1, first);
        for (int bit = first; first > last && bit >= last; --bit) bits(value, 1, bit);
    }
    bits(fields.partition, mode.subsets == 2 ? 5 : 0);
    walk_indices(bits, partition(mode.subsets, fields.partition), fields.indices[0], mode.subsets == 1 ? 4 : 3);
}

int between(int from, int to, int index, int bits) {
    const int weight = (index * 64 + (1 << bits) / 2 - 1) / ((1 << bits) - 1);
    return (from * (64 - weight) + to * weight + 32) >> 6;
}

int sign_extended(int value, int bits) { return (value & ((1 << (bits - 1)) - 1)) - (value & 1 << (bits - 1)); }

// To 16 bits, of which a sign takes one.
int widened(int code, int bits, bool is_signed) {
    const int size = std::abs(code), top = is_signed ? 0x7fff : 0xffff, own = bits - is_signed;
    if (bits == 16 || size == 0) return code;
    const int wide = size >= (1 << own) - 1 ? top : (2 * size + 1) << (15 - bits);
    return code < 0 ? -wide : wide;
}

}  // namespace

void pack_bc7(Fields fields, uint8_t* block) {
    const Bc7Mode mode = bc7_modes[fields.mode];
    const Partition& shape = partition(mode.subsets, fields.partition);
    // An anchor's index has no top bit, so its line must start at the nearer end.
    for (int set = 0; set <= set_of(mode, 3); ++set) {
        const int last = (1 << index_bits(mode, fields, set)) - 1;
        for (int subset = 0, end = 0; subset < mode.subsets; ++subset, end += 2) {
            if (2 * fields.indices[set][shape.anchors[subset]] < last) continue;
            for (int c = 0; c < 4; ++c) {
                if (set_of(mode, c) == set) std::swap(fields.ends[end][c], fields.ends[end + 1][c]);
            }
            for (int texel = 0; texel < 16; ++texel)
                fields.indices[set][texel] ^= subset_of(shape, texel) == subset ? last : 0;
        }
    }
    Bits<false> bits;
    walk_bc7(bits, mode, fields);
    std::memcpy(block, &bits.block, 16);
}

void decode_bc7(const uint8_t* block, uint8_t (&texels)[16][4]) {
    Bits<true> bits;
    std::memcpy(&bits.block, block, 16);
    Fields fields{};
    const unsigned number = std::countr_zero(block[0] | 256U);
    if (number >= std::size(bc7_modes)) return;  // a reserved one, which is clear
    fields.mode = static_cast<int>(number);
    const Bc7Mode& mode = bc7_modes[number];
    walk_bc7(bits, mode, fields);
    for (auto& end : fields.ends) {
        for (int c = 0; c < 4; ++c) {
            const int own = c < 3 ? mode.color_bits : mode.alpha_bits, count = own + (mode.parity != Parity::none);
            end[c] = own == 0 ? 255 : end[c] << (8 - count) | end[c] >> (2 * count - 8);
        }
    }
    const Partition& shape = partition(mode.subsets, fields.partition);
    for (int texel = 0; texel < 16; ++texel) {
        const int end = 2 * subset_of(shape, texel);
        for (int c = 0; c < 4; ++c) {
            const int set = set_of(mode, c);
            texels[texel][c] = static_cast<uint8_t>(between(fields.ends[end][c], fields.ends[end + 1][c],
                                                            fields.indices[set][texel], index_bits(mode, fields, set)));
        }
        if (fields.rotation > 0) std::swap(texels[texel][fields.rotation - 1], texels[texel][3]);
    }
}

void pack_bc6h(Fields fields, uint8_t* block) {
    const Bc6hMode& mode = bc6h_modes[fields.mode];
    for (int i = 3; i < 12 && mode.bits != mode.delta_bits[0]; ++i) fields.ends[i / 3][i % 3] -= fields.ends[0][i % 3];
    Bits<false> bits;
    walk_bc6h(bits, fields);
    std::memcpy(block, &bits.block, 16);
}

void decode_bc6h(const uint8_t* block, bool is_signed, uint16_t (&texels)[16][4]) {
    const auto* mode = std::ranges::find_if(
        bc6h_modes, [&](const Bc6hMode& one) { return (block[0] & ((1 << one.code_bits) - 1)) == one.code; });
    if (mode == std::end(bc6h_modes)) return;  // a reserved one, which is black
    Bits<true> bits;
    std::memcpy(&bits.block, block, 16);
    Fields fields{};
    fields.mode = static_cast<int>(mode - bc6h_modes);
    walk_bc6h(bits, fields);
    for (int i = 11; i >= 0; --i) {
        int& code = fields.ends[i / 3][i % 3];
        if (i >= 3 && mode->bits != mode->delta_bits[0])
            code = (fields.ends[0][i % 3] + sign_extended(code, mode->delta_bits[i % 3])) & ((1 << mode->bits) - 1);
        code = widened(is_signed ? sign_extended(code, mode->bits) : code, mode->bits, is_signed);
    }
    const Partition& shape = partition(mode->subsets, fields.partition);
    for (int i = 0; i < 48; ++i) {
        const int texel = i / 3, c = i % 3, end = 2 * subset_of(shape, texel);
        const int value =
            between(fields.ends[end][c], fields.ends[end + 1][c], fields.indices[0][texel], mode->subsets == 1 ? 4 : 3);
        texels[texel][c] =
            static_cast<uint16_t>(std::abs(value) * 31 >> (is_signed ? 5 : 6) | (value < 0 ? 0x8000 : 0));
    }
}

}  // namespace texup
