#pragma once

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"

// Fields, little-endian unless named big, with every read checked against the end.
namespace texup {

inline ByteView slice(ByteView bytes, size_t offset, size_t size) {
    if (offset > bytes.size() || size > bytes.size() - offset) fail("the file is cut short");
    return bytes.subspan(offset, size);
}

inline uint32_t field(ByteView bytes, size_t offset, size_t size = 4) {
    uint32_t value = 0;
    for (int shift = 0; const uint8_t byte : slice(bytes, offset, size)) {
        value |= uint32_t{byte} << shift;
        shift += 8;
    }
    return value;
}

inline uint32_t big_field(ByteView bytes, size_t offset, size_t size = 4) {
    uint32_t value = 0;
    for (const uint8_t byte : slice(bytes, offset, size)) value = value << 8 | byte;
    return value;
}

inline void set_field(std::span<uint8_t> bytes, size_t offset, uint64_t value, size_t size = 4) {
    for (size_t i = 0; i < size; ++i) bytes[offset + i] = static_cast<uint8_t>(value >> (8 * i));
}

inline void set_big_field(std::span<uint8_t> bytes, size_t offset, uint64_t value, size_t size = 4) {
    set_field(bytes, offset, value, size);
    std::ranges::reverse(bytes.subspan(offset, size));
}

inline void append(Bytes& bytes, ByteView more) { bytes.insert(bytes.end(), more.begin(), more.end()); }

constexpr uint32_t four_cc(std::string_view code) { return code[0] | code[1] << 8 | code[2] << 16 | code[3] << 24; }

// A size from a header. One that an int cannot hold is still past every limit.
inline int claimed_side(uint32_t value) { return static_cast<int>(std::min<uint32_t>(value, INT32_MAX)); }

}  // namespace texup
