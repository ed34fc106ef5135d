#include "io/dds/format.hpp"

#include "base/names.hpp"
#include "io/bytes.hpp"

namespace texup {

size_t DdsFormat::row_bytes(int width) const {
    const size_t texels = width;
    if (has_blocks()) return (texels + 3) / 4 * block_bytes(blocks());
    if (codec == DdsCodec::pairs) return (texels + 1) / 2 * 4;
    return texels * (codec == DdsCodec::plain ? channels * bytes_per_value(depth) : packing.bytes);
}

Layout DdsFormat::layout(int width, int height) const {
    switch (codec) {
        case DdsCodec::packed: return packing.layout(width, height);
        case DdsCodec::plain:
            return {width, height, channels == 2 ? 3 : channels, depth, channels == 1 ? 1 : 3, channels == 4};
        case DdsCodec::bc4: return {width, height, 1};
        case DdsCodec::pairs:
        case DdsCodec::bc5: return {width, height, 3};
        case DdsCodec::bc6h: return {width, height, 3, Depth::f16};
        case DdsCodec::r11g11b10:
        case DdsCodec::rgb9e5: return {width, height, 3, Depth::f32};
        default: return {width, height, 4, Depth::u8, 3, true};
    }
}

int DdsFormat::stored_colors() const {
    const int colors = layout(1, 1).colors;
    const bool no_blue =
        codec == DdsCodec::bc5 || channels == 2 || (codec == DdsCodec::packed && packing.masks[2] == 0);
    return colors == 3 && no_blue ? 2 : colors;
}

const std::vector<DdsFormat>& dds_formats() {
    using enum DdsCodec;
    const auto bits = [](const char* name, const Packing& packing, uint32_t dxgi, uint32_t srgb = 0,
                         uint32_t typeless = 0) {
        return DdsFormat{name, packed, dxgi, srgb, typeless, {}, packing.signs != 0, packing};
    };
    const auto values = [](const char* name, int channels, Depth depth, uint32_t dxgi, uint32_t d3d_format) {
        return DdsFormat{name, plain, dxgi, 0, 0, {d3d_format}, false, {}, channels, depth};
    };
    const auto paired = [](const char* name, const char* order, uint32_t dxgi, std::string_view code) {
        return DdsFormat{name, pairs, dxgi, 0, 0, {four_cc(code)}, false, {}, 0, Depth::u8, order};
    };
    static const std::vector<DdsFormat> formats{
        {"bc1", bc1, 71, 72, 70, {four_cc("DXT1")}},
        {"bc2", bc2, 74, 75, 73, {four_cc("DXT3"), four_cc("DXT2")}},
        {"bc3", bc3, 77, 78, 76, {four_cc("DXT5"), four_cc("DXT4"), four_cc("RXGB")}},
        {"bc4", bc4, 80, 0, 79, {four_cc("ATI1"), four_cc("BC4U")}},
        {"bc4s", bc4, 81, 0, 0, {four_cc("BC4S")}, true},
        {"bc5", bc5, 83, 0, 82, {four_cc("ATI2"), four_cc("BC5U")}},
        {"bc5s", bc5, 84, 0, 0, {four_cc("BC5S")}, true},
        {"bc6h", bc6h, 95, 0, 94, {four_cc("BC6H")}},
        {"bc6hs", bc6h, 96, 0, 0, {}, true},
        {"bc7", bc7, 98, 99, 97, {four_cc("BC7L"), four_cc(std::string_view("BC7\0", 4))}},
        bits("rgba8", {4, {0xff, 0xff00, 0xff0000, 0xff000000}}, 28, 29, 27),
        bits("rgba8s", {4, {0xff, 0xff00, 0xff0000, 0xff000000}, 0x80808080}, 31),
        bits("bgra8", bgra8, 87, 91, 90),
        bits("bgrx8", bgrx8, 88, 93, 92),
        bits("bgr8", bgr8, 0),
        bits("rg8", {2, {0xff, 0xff00}}, 49, 0, 48),
        bits("rg8s", {2, {0xff, 0xff00}, 0x8080}, 51),
        bits("r8", grey8, 61, 0, 60),
        bits("la8", grey_alpha8, 0),
        bits("a8", {1, {0, 0, 0, 0xff}}, 65),
        bits("b5g6r5", {2, {0xf800, 0x7e0, 0x1f}}, 85),
        bits("b5g5r5a1", bgra5551, 86),
        bits("bgra4", {2, {0xf00, 0xf0, 0xf, 0xf000}}, 115),
        bits("rgb10a2", {4, {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}}, 24, 0, 23),
        bits("r8s", {1, {0xff}, 0x80}, 63),
        bits("r16s", {2, {0xffff}, 0x8000}, 58),
        bits("r16", {2, {0xffff}}, 56),
        bits("rg16", {4, {0xffff, 0xffff0000}}, 35),
        bits("rg16s", {4, {0xffff, 0xffff0000}, 0x80008000}, 37),
        values("rgba16", 4, Depth::u16, 11, 36),
        {"rgba16s", plain, 13, 0, 0, {110}, true, {}, 4, Depth::u16},
        {"r11g11b10f", r11g11b10, 26, 0, 0, {}, false, {4}},
        {"rgb9e5", rgb9e5, 67, 0, 0, {}, false, {4}},
        paired("yuy2", "YUYV", 107, "YUY2"),
        paired("uyvy", "UYVY", 0, "UYVY"),
        paired("rgbg", "RGBG", 68, "RGBG"),
        paired("grgb", "GRGB", 69, "GRGB"),
        values("r16f", 1, Depth::f16, 54, 111),
        values("rg16f", 2, Depth::f16, 34, 112),
        values("rgba16f", 4, Depth::f16, 10, 113),
        values("r32f", 1, Depth::f32, 41, 114),
        values("rg32f", 2, Depth::f32, 16, 115),
        {"rgb32f", plain, 6, 0, 0, {}, false, {}, 3, Depth::f32},
        values("rgba32f", 4, Depth::f32, 2, 116)};
    return formats;
}

DdsChoice parse_dds_choice(std::string name) {
    name = lower_case(name);
    std::ranges::replace(name, '_', '-');
    std::optional<bool> srgb;
    if (name.ends_with("-srgb") || name.ends_with("-linear")) {
        srgb = name.ends_with("-srgb");
        name.erase(name.rfind('-'));
    }
    name = name == "dxt1" ? "bc1" : name == "dxt3" ? "bc2" : name == "dxt5" ? "bc3" : name;
    std::string known;
    for (const DdsFormat& format : dds_formats()) {
        if (!format.is_writable()) continue;
        if (format.name == name && srgb.value_or(false) && format.dxgi_srgb == 0)
            fail<UsageError>("DDS has no sRGB form of {}", name);
        if (format.name == name) return {format, srgb};
        known += (known.empty() ? "" : "|") + format.name;
    }
    fail_as_none_of(name, known);
}

DdsFormat output_dds_format(const Document& source, const WriteOptions& options) {
    if (!options.dds_format.empty()) return parse_dds_choice(options.dds_format).format;
    const Image& image = source.parts[0].image;
    const Depth depth = options.depth.value_or(image.depth);
    const auto* native = std::any_cast<DdsNative>(&source.parts[0].native);
    if (native && native->format.is_writable() && depth == image.depth) return native->format;
    constexpr std::array grey{"r8", "r16", "r16f", "r32f"}, color{"bgra8", "rgba16", "rgba16f", "rgba32f"};
    if (depth == Depth::u8 && image.colors == 3 && !image.has_alpha) return parse_dds_choice("bgrx8").format;
    return parse_dds_choice((image.channels == 1 ? grey : color)[static_cast<size_t>(depth)]).format;
}

}  // namespace texup
