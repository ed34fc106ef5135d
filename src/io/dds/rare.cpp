#include "io/dds/rare.hpp"
#include <cmath>
#include "image/range.hpp"
#include "io/bytes.hpp"

namespace texup {
namespace {

int mantissa_bits(int channel) { return channel == 2 ? 5 : 6; }

// As a half float with no sign and a shorter mantissa.
float from_small_float(uint32_t code, int bits) {
    const uint32_t mantissa = code & ((1U << bits) - 1), exponent = code >> bits;
    if (exponent == 31) return mantissa == 0 ? HUGE_VALF : NAN;
    return std::ldexp(static_cast<float>(mantissa + (exponent > 0 ? 1U << bits : 0)),
                      static_cast<int>(std::max(exponent, 1U)) - 15 - bits);
}

uint32_t to_small_float(float value, int bits) {
    const uint32_t infinity = 31U << bits;
    if (!(value < HUGE_VALF)) return infinity + (std::isnan(value) ? 1 : 0);
    if (value <= 0) return 0;
    const int exponent = std::clamp(std::ilogb(value), -14, 16);
    const auto steps = static_cast<uint32_t>(std::lround(std::min(std::ldexp(value, bits - exponent), 128.0F)));
    return std::min(((exponent + 14) << bits) + steps, infinity - 1);
}

uint32_t to_rgb9e5(std::array<float, 3> color) {
    constexpr Range holds{0, 65408};
    for (float& value : color) value = holds.clamp(value);
    const float largest = std::ranges::max(color);
    int exponent = largest > 0 ? std::max(std::ilogb(largest) + 16, 0) : 0;
    exponent += std::lround(std::ldexp(largest, 24 - exponent)) == 512;
    uint32_t word = static_cast<uint32_t>(exponent) << 27;
    for (size_t c = 0; c < 3; ++c)
        word |= static_cast<uint32_t>(std::lround(std::ldexp(color[c], 24 - exponent))) << (9 * c);
    return word;
}

// YUV is BT.601's, in the range of video.
void decode_of_pair(std::string_view order, ByteView pair, bool second, uint8_t* rgb) {
    const auto byte = [&](char name) -> int { return pair[second ? order.rfind(name) : order.find(name)]; };
    const bool yuv = order.find('Y') != std::string_view::npos;
    const int luma = yuv ? 298 * (byte('Y') - 16) + 128 : 0, u = yuv ? byte('U') - 128 : 0,
              v = yuv ? byte('V') - 128 : 0;
    const std::array converted{luma + 409 * v, luma - 100 * u - 208 * v, luma + 516 * u};
    for (size_t c = 0; c < 3; ++c)
        rgb[c] = static_cast<uint8_t>(yuv ? std::clamp(converted[c] >> 8, 0, 255) : byte("RGB"[c]));
}

}  // namespace

void decode_rare_row(const DdsFormat& format, ByteView data, Image& image, int y) {
    for (size_t x = 0; x < static_cast<size_t>(image.width); ++x) {
        uint8_t* texel = image.row(y) + x * image.texel_bytes();
        if (format.codec == DdsCodec::palette) {
            std::copy_n(&format.palette[size_t{4} * data[x * format.packing.bytes]], 4, texel);
            if (format.packing.bytes == 2) texel[3] = data[2 * x + 1];
        } else if (format.codec == DdsCodec::pairs) {
            decode_of_pair(format.order, data.subspan(x / 2 * 4, 4), x % 2 == 1, texel);
        } else {
            const uint32_t word = field(data, 4 * x);
            for (int c = 0; c < 3; ++c) {
                reinterpret_cast<float*>(texel)[c] =
                    format.codec == DdsCodec::rgb9e5
                        ? std::ldexp(static_cast<float>(word >> (9 * c) & 511), static_cast<int>(word >> 27) - 24)
                        : from_small_float(word >> (11 * c) & 2047, mantissa_bits(c));
            }
        }
    }
}

void encode_rare_row(const DdsFormat& format, const Image& image, int y, uint8_t* data) {
    const Planes row = load(image, {0, y, image.width, 1});
    for (size_t x = 0; x < row[0].size(); ++x) {
        uint32_t word = format.codec == DdsCodec::rgb9e5 ? to_rgb9e5({row[0][x], row[1][x], row[2][x]}) : 0;
        for (int c = 0; c < 3 && format.codec == DdsCodec::r11g11b10; ++c)
            word |= to_small_float(row[c][x], mantissa_bits(c)) << (11 * c);
        set_field({data + 4 * x, 4}, 0, word);
    }
}

}  // namespace texup
