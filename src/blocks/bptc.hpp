#pragma once

#include <cstdint>

// The layout of BC6H and BC7. Both store each subset of a block's texels as points on a line.
namespace texup {

struct Partition {
    const char* subsets;  // the digit of each texel's subset
    int anchors[3];       // the texel of each subset whose index has no top bit
};

// For 1, 2 or 3 subsets. BC6H has the first 32 of two.
const Partition& partition(int subsets, int number);

// An extra lowest bit for all of an endpoint's channels, which a line's two endpoints may share.
enum class Parity { none, shared, each };

struct Bc7Mode {
    int subsets, partition_bits, color_bits, alpha_bits;
    Parity parity;
    int index_bits;
    int alpha_index_bits = 0;  // where alpha has a line of its own
};

constexpr Bc7Mode bc7_modes[] = {{3, 4, 4, 0, Parity::each, 3},    {2, 6, 6, 0, Parity::shared, 3},
                                 {3, 6, 5, 0, Parity::none, 2},    {2, 6, 7, 0, Parity::each, 2},
                                 {1, 0, 5, 6, Parity::none, 2, 3}, {1, 0, 7, 8, Parity::none, 2, 2},
                                 {1, 0, 7, 7, Parity::each, 4},    {2, 6, 5, 5, Parity::each, 2}};

struct Bc6hMode {
    int code, code_bits;
    int subsets;
    int bits, delta_bits[3];  // the other endpoints are offsets from the first, unless both are equal
    // The endpoints' bits in the order of the block: channel, endpoint, then the first and last bit in hexadecimal.
    const char* layout;
};

// clang-format off
constexpr Bc6hMode bc6h_modes[] = {
    {3, 5, 1, 10, {10, 10, 10}, "r009 g009 b009 r109 g109 b109"},
    {7, 5, 1, 11, {9, 9, 9}, "r009 g009 b009 r108 r0aa g108 g0aa b108 b0aa"},
    {11, 5, 1, 12, {8, 8, 8}, "r009 g009 b009 r107 r0ba g107 g0ba b107 b0ba"},
    {15, 5, 1, 16, {4, 4, 4}, "r009 g009 b009 r103 r0fa g103 g0fa b103 b0fa"},
    {0, 2, 2, 10, {5, 5, 5}, "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {14, 5, 2, 9, {5, 5, 5}, "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {1, 2, 2, 7, {6, 6, 6}, "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 g105 g303 b105 b203 r205 r305"},
    {30, 5, 2, 6, {6, 6, 6}, "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 g203 g105 g303 b105 b203 r205 r305"},
    {2, 5, 2, 11, {5, 4, 4}, "r009 g009 b009 r104 r0aa g203 g103 g0aa b300 g303 b103 b0aa b311 b203 r204 b322 r304 b333"},
    {6, 5, 2, 11, {4, 5, 4}, "r009 g009 b009 r103 r0aa g344 g203 g104 g0aa g303 b103 b0aa b311 b203 r203 b300 b322 r303 g244 b333"},
    {10, 5, 2, 11, {4, 4, 5}, "r009 g009 b009 r103 r0aa b244 g203 g103 g0aa b300 g303 b104 b0aa b203 r203 b312 r303 b343"},
    {18, 5, 2, 8, {6, 5, 5}, "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 b311 b203 r205 r305"},
    {22, 5, 2, 8, {5, 6, 5}, "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 b311 b203 r204 b322 r304 b333"},
    {26, 5, 2, 8, {5, 5, 6}, "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 b105 b203 r204 b322 r304 b333"}};
// clang-format on

// What a block holds: for one block, or with vectors for one in each lane.
template <class Number>
struct BlockFields {
    Number mode, partition;
    Number rotation;        // the channel, from 1, that changes places with alpha
    Number swapped;         // BC7's mode 4 gives colour the finer indices
    Number ends[6][4];      // two for each subset. A parity is the lowest bit.
    Number indices[2][16];  // of the colour, and of an alpha that has its own
};

// BC7's lines may run either way. BC6H's must suit their anchors.
void pack_bc7(BlockFields<int> fields, uint8_t* block);
void pack_bc6h(BlockFields<int> fields, uint8_t* block);

void decode_bc7(const uint8_t* block, uint8_t (&texels)[16][4]);
void decode_bc6h(const uint8_t* block, bool is_signed, uint16_t (&texels)[16][4]);

}  // namespace texup
