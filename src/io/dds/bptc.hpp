#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

// What BC6H and BC7 share.
namespace texup {

struct Partition {
    std::string_view subsets;    // the digit of each texel's subset
    std::array<int, 3> anchors;  // the texel of each subset whose index has no top bit
};

// For 1, 2 or 3 subsets. BC6H has the first 32 of two.
const Partition& partition(int subsets, int number);

// How far an index lies from the first endpoint to the second, in 64ths.
constexpr int index_weight(int index, int bits) { return (index * 64 + (1 << bits) / 2 - 1) / ((1 << bits) - 1); }

// Fills a 16-byte block from its lowest bit.
class BitWriter {
public:
    explicit BitWriter(uint8_t* block) : block_(block) { std::fill_n(block, 16, 0); }

    void put(int value, int bits) {
        for (int i = 0; i < bits; ++i, ++position_) block_[position_ / 8] |= (value >> i & 1) << position_ % 8;
    }

private:
    uint8_t* block_;
    int position_ = 0;
};

}  // namespace texup
