#include "io/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstring>
#include <queue>

#include "base/error.hpp"
#include "network/wide.hpp"

namespace texup {
namespace {

constexpr size_t symbols = 257;   // the bytes, and the end of a block
constexpr int longest_code = 14;  // so that four fit in a word beside what is left of a byte

std::array<int, symbols> code_lengths(ByteView data) {
    constexpr size_t sampled = 7;  // shares no factor with a texel's size
    std::array<size_t, symbols> counts{};
    for (size_t i = 0; i < data.size(); i += sampled) ++counts[data[i]];
    // Rare bytes count as ever more common, until no code is too long.
    for (size_t least = data.size() / sampled >> longest_code | 1;; least *= 2) {
        using Node = std::pair<size_t, size_t>;
        std::priority_queue<Node, std::vector<Node>, std::greater<>> nodes;
        for (size_t i = 0; i < symbols; ++i) nodes.emplace(std::max(counts[i], least), i);
        std::array<size_t, 2 * symbols - 1> parents{};
        for (size_t parent = symbols; nodes.size() > 1; ++parent) {
            size_t sum = 0;
            for (int child = 0; child < 2; ++child, nodes.pop())
                sum += nodes.top().first, parents[nodes.top().second] = parent;
            nodes.emplace(sum, parent);
        }
        std::array<int, symbols> lengths{};
        for (size_t i = 0; i < symbols; ++i) {
            for (size_t node = i; parents[node] != 0; node = parents[node]) ++lengths[i];
        }
        if (std::ranges::max(lengths) <= longest_code) return lengths;
    }
}

// Deflate stores a code from its top bit, and all else from the bottom.
uint32_t reversed(uint32_t code, int length) {
    uint32_t turned = 0;
    for (int i = 0; i < length; ++i) turned = turned << 1 | (code >> i & 1);
    return turned;
}

struct BitStream {
    uint8_t* next;
    uint64_t waiting = 0;
    int count = 0;

    void add(uint64_t bits, int length) { waiting |= bits << count, count += length; }
    void flush() {
        std::memcpy(next, &waiting, sizeof(waiting));
        next += count >> 3, waiting >>= count & ~7, count &= 7;
    }
    void put(uint64_t bits, int length) { add(bits, length), flush(); }
};

}  // namespace

// One dynamic block, as RFC 1951 gives it.
Bytes huffman_coded(ByteView data, bool is_last) {
    const std::array<int, symbols> lengths = code_lengths(data);
    std::array<uint32_t, symbols> codes{};
    for (int length = 1, code = 0; length <= longest_code; ++length, code *= 2) {
        for (size_t i = 0; i < symbols; ++i) codes[i] = lengths[i] == length ? reversed(code++, length) : codes[i];
    }
    const auto room = std::make_unique_for_overwrite<uint8_t[]>(2 * data.size() + 256);
    BitStream start{room.get()};
    // It has one code for distances. The lengths 0 to 15 have codes of four bits, and their three repeats have none.
    start.put(is_last | 2 << 1 | 15 << 13, 17);
    for (int i = 0; i < 19; ++i) start.put(i < 3 ? 0 : 4, 3);
    for (const int length : lengths) start.put(reversed(length, 4), 4);
    start.put(reversed(1, 4), 4);
    with_wide_code([&] {
        BitStream out = start;
        const uint8_t *byte = data.data(), *end = byte + data.size();
        for (; end - byte >= 4; byte += 4, out.flush()) {
            const auto pair = [&](int i) { return codes[byte[i]] | codes[byte[i + 1]] << lengths[byte[i]]; };
            const int half = lengths[byte[0]] + lengths[byte[1]];
            out.add(pair(0) | uint64_t{pair(2)} << half, half + lengths[byte[2]] + lengths[byte[3]]);
        }
        for (; byte < end; ++byte) out.put(codes[*byte], lengths[*byte]);
        start = out;
    });
    start.put(codes.back(), lengths.back());
    // An empty stored block brings the next part to a byte boundary.
    if (!is_last) start.put(0, 3);
    start.put(0, -start.count & 7);
    if (!is_last) start.put(0xffff0000, 32);
    return {room.get(), start.next};
}

Bytes deflated(ByteView data, Deflate form) {
    const size_t room = data.size() + data.size() / 8 + 1024;
    const auto result = std::make_unique_for_overwrite<uint8_t[]>(room);
    thread_local Bytes memory(ISAL_DEF_LVL2_DEFAULT);
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->level = 2;
    stream->level_buf = memory.data();
    stream->level_buf_size = static_cast<uint32_t>(memory.size());
    stream->next_in = const_cast<uint8_t*>(data.data());
    stream->avail_in = static_cast<uint32_t>(data.size());
    stream->next_out = result.get();
    stream->avail_out = static_cast<uint32_t>(room);
    stream->flush = FULL_FLUSH;
    stream->end_of_stream = form != Deflate::part;
    stream->gzip_flag = form == Deflate::zlib ? IGZIP_ZLIB : IGZIP_DEFLATE;
    if (isal_deflate_stateless(stream.get()) != COMP_OK) fail("compression failed");
    return {result.get(), result.get() + stream->total_out};
}

}  // namespace texup
