#include "io/dds/header.hpp"

#include <bit>

#include "io/bytes.hpp"

namespace texup {
namespace {

// Offsets in the file.
namespace at {
constexpr size_t size = 4, flags = 8, height = 12, width = 16, pitch = 20, depth = 24, levels = 28, tool = 32;
constexpr size_t format_size = 76, format_flags = 80, four_cc = 84, bits = 88, masks = 92, caps = 108, caps2 = 112;
constexpr size_t dxgi = 128, dimension = 132, misc = 136, layers = 140, alpha_mode = 144;
}  // namespace at

constexpr size_t legacy_size = 128, dx10_size = 148;
constexpr uint32_t dx10 = four_cc("DX10");
enum Flags : uint32_t {
    required = 0x1007,
    has_pitch = 0x8,
    has_levels = 0x20000,
    has_size = 0x80000,
    has_depth = 0x800000
};
enum FormatFlags : uint32_t {
    alpha_pixels = 0x1,
    alpha_only = 0x2,
    coded = 0x4,
    paletted = 0x20,
    rgb = 0x40,
    premultiplied_pixels = 0x8000,
    luminance = 0x20000,
    bump_luminance = 0x40000,
    signed_bump = 0x80000,
    nvidia_srgb = 0x40000000,
    nvidia_normal = 0x80000000
};
enum Caps : uint32_t { complex = 0x8, texture = 0x1000, mipmap = 0x400000 };
enum Caps2 : uint32_t { cube = 0x200, whole_cube = 0xfe00, volume = 0x200000 };
enum Dx10 : uint32_t {
    texture_2d = 3,
    texture_3d = 4,
    misc_cube = 4,
    alpha_premultiplied = 2,
    alpha_opaque = 3,
    alpha_custom = 4
};

DdsFormat masked_format(ByteView file, uint32_t flags) {
    const bool has_colors = (flags & (rgb | luminance | signed_bump | bump_luminance)) != 0;
    if (!has_colors && (flags & alpha_only) == 0) fail("DDS with YUV masks, or with depth values, is not supported");
    Packing packing{claimed_side(field(file, at::bits) / 8)};
    for (size_t i = 0; i < 4; ++i) {
        const bool present = i < 3 ? has_colors : (flags & (alpha_pixels | alpha_only | signed_bump)) != 0;
        packing.masks[i] = present ? field(file, at::masks + 4 * i) : 0;
        const bool is_signed =
            flags & bump_luminance ? i < 2 : (flags & signed_bump) != 0 && (i < 3 || (flags & alpha_pixels) == 0);
        if (is_signed) packing.signs |= std::bit_floor(packing.masks[i]);
    }
    if (packing == Packing{4, {0xffffffff}}) return parse_dds_choice("r32f").format;
    if (packing == Packing{1, grey_alpha8.masks}) packing.bytes = 2;  // as some writers count it
    // D3DX stated these with red and blue exchanged. Tools that leave a mark, as GIMP does, mean what they say.
    const bool unmarked =
        std::ranges::all_of(file.subspan(at::tool, at::format_size - at::tool), [](uint8_t byte) { return byte == 0; });
    if (unmarked && packing.masks[1] == 0xffc00 && packing.masks[3] == 0xc0000000)
        std::swap(packing.masks[0], packing.masks[2]);
    if (packing == parse_dds_choice("rg8").format.packing) return parse_dds_choice("rg8").format;
    return {"uncompressed", DdsCodec::packed, 0, 0, 0, {}, packing.signs != 0, packing};
}

// An index, and perhaps alpha after it. The colours follow the header.
DdsFormat paletted_format(ByteView file) {
    const uint32_t bits = field(file, at::bits);
    if (bits != 8 && bits != 16) fail("DDS with a palette and {} bits to a texel is not supported", bits);
    DdsFormat format{"palette", DdsCodec::palette};
    format.packing.bytes = static_cast<int>(bits / 8);
    const ByteView colors = slice(file, legacy_size, 1024);
    format.palette = Bytes(colors.begin(), colors.end());
    return format;
}

// Whether DirectXTex reads the format from a header without the DX10 part, and as it is meant.
bool has_legacy_form(const DdsFormat& format, bool premultiplied) {
    if (premultiplied) return format.codec == DdsCodec::bc2 || format.codec == DdsCodec::bc3;
    if (format.name == "rg8" || format.name == "rgb10a2" || format.name == "r8s" || format.name == "r16s") return false;
    return format.codec == DdsCodec::packed || (!format.four_ccs.empty() && format.codec < DdsCodec::bc6h);
}

void parse_legacy(ByteView file, DdsHeader& header) {
    const uint32_t flags = field(file, at::format_flags), code = field(file, at::four_cc),
                   caps2 = field(file, at::caps2);
    header.size = legacy_size;
    header.cubes = (caps2 & cube) != 0;
    if (header.cubes && (caps2 & whole_cube) != whole_cube) fail("a DDS cube map with missing faces is not supported");
    if (flags & nvidia_srgb) header.hints.srgb = true;
    header.premultiplied = (flags & premultiplied_pixels) != 0;
    if ((flags & coded) == 0) {
        header.format = flags & paletted ? paletted_format(file) : masked_format(file, flags);
        header.size += header.format.palette.size();
        return;
    }
    const auto found = std::ranges::find_if(
        dds_formats(), [&](const DdsFormat& format) { return std::ranges::count(format.four_ccs, code) > 0; });
    if (found == dds_formats().end()) {
        const std::string_view text = text_of(slice(file, at::four_cc, 4));
        const bool readable = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
        fail("DDS format {} is not supported", readable ? std::string(text) : std::to_string(code));
    }
    header.format = *found;
    header.premultiplied = code == four_cc("DXT2") || code == four_cc("DXT4");
}

void parse_dx10(ByteView file, DdsHeader& header) {
    const uint32_t dxgi = field(file, at::dxgi), alpha_mode = field(file, at::alpha_mode) & 7;
    const auto found = std::ranges::find_if(dds_formats(), [&](const DdsFormat& format) {
        return dxgi == format.dxgi || dxgi == format.dxgi_srgb || dxgi == format.dxgi_typeless;
    });
    if (dxgi == 0 || found == dds_formats().end()) fail("DDS with DXGI format {} is not supported", dxgi);
    header.format = *found;
    header.size = dx10_size;
    header.cubes = (field(file, at::misc) & misc_cube) != 0;
    header.surfaces = std::max(field(file, at::layers), 1U);
    header.premultiplied = alpha_mode == alpha_premultiplied;
    header.hints.alpha_is_data = alpha_mode == alpha_custom;
    header.opaque = alpha_mode == alpha_opaque;
    if (dxgi == found->dxgi_srgb) header.hints.srgb = true;
}

// Marks that NVIDIA's tools, Doom 3 and GIMP leave on BC3 whose alpha holds part of a vector or of a colour.
bool is_swizzled(ByteView file, const DdsFormat& format) {
    const bool by_gimp = text_of(slice(file, at::tool, 8)) == "GIMP-DDS";
    const uint32_t gimp_code = by_gimp ? field(file, at::tool + 12) : 0;
    if (gimp_code == four_cc("YCG1") || gimp_code == four_cc("YCG2") || gimp_code == four_cc("AEXP")) return true;
    const bool coded_swizzle = field(file, at::four_cc) == four_cc("RXGB") || field(file, at::bits) > 255;
    return format.codec == DdsCodec::bc3 && (coded_swizzle || (field(file, at::format_flags) & nvidia_normal) != 0);
}

void set_legacy_format(Bytes& bytes, const DdsHeader& header) {
    const DdsFormat& format = header.format;
    if (format.codec != DdsCodec::packed) {
        set_field(bytes, at::format_flags, coded);
        set_field(bytes, at::four_cc, format.four_ccs.at(header.premultiplied ? 1 : 0));
        return;
    }
    const auto& masks = format.packing.masks;
    const uint32_t kind = format.is_signed ? signed_bump : masks[0] == 0 ? alpha_only : masks[1] == 0 ? luminance : rgb;
    set_field(bytes, at::format_flags,
              kind | (masks[3] != 0 && masks[0] != 0 && !format.is_signed ? uint32_t{alpha_pixels} : 0));
    set_field(bytes, at::bits, uint64_t{8} * format.packing.bytes);
    for (size_t i = 0; i < 4; ++i) set_field(bytes, at::masks + 4 * i, masks[i]);
}

void set_format(Bytes& bytes, const DdsHeader& header) {
    const DdsFormat& format = header.format;
    const bool srgb = header.hints.srgb.value_or(false) && format.dxgi_srgb != 0;
    const size_t layers = header.surfaces / (header.cubes ? 6 : 1);
    if (format.dxgi == 0 && layers > 1) fail("a DDS array cannot be {}", format.name);
    const bool extended = format.dxgi != 0 && (bytes.size() == dx10_size || srgb || layers > 1 ||
                                               !has_legacy_form(format, header.premultiplied));
    const uint32_t swizzle_mark = header.hints.swizzled ? field(bytes, at::format_flags) & nvidia_normal : 0;
    bytes.resize(extended ? dx10_size : legacy_size);
    std::fill(&bytes[at::format_flags], &bytes[at::caps], 0);
    set_field(bytes, at::format_size, 32);
    set_field(bytes, at::caps2, header.cubes ? uint32_t{whole_cube} : 0);
    if (!extended) return set_legacy_format(bytes, header);
    set_field(bytes, at::format_flags, coded | swizzle_mark);
    set_field(bytes, at::four_cc, dx10);
    set_field(bytes, at::dxgi, srgb ? format.dxgi_srgb : format.dxgi);
    set_field(bytes, at::dimension, texture_2d);
    set_field(bytes, at::misc, header.cubes ? uint32_t{misc_cube} : 0);
    set_field(bytes, at::layers, layers);
    set_field(bytes, at::alpha_mode,
              header.premultiplied         ? alpha_premultiplied
              : header.hints.alpha_is_data ? uint32_t{alpha_custom}
                                           : 0);
}

}  // namespace

DdsHeader parse_dds_header(ByteView file) {
    if (field(slice(file, 0, legacy_size), at::size) != legacy_size - 4)
        fail("damaged DDS: its header has the wrong size");
    DdsHeader header;
    header.width = claimed_side(field(file, at::width));
    header.height = claimed_side(field(file, at::height));
    const bool extended = (field(file, at::format_flags) & coded) != 0 && field(file, at::four_cc) == dx10;
    const bool is_volume = extended ? field(file, at::dimension) == texture_3d : (field(file, at::caps2) & volume) != 0;
    if (is_volume && field(file, at::depth) > 1) fail("a volume DDS is no 2D texture");
    extended ? parse_dx10(file, header) : parse_legacy(file, header);
    if (header.cubes) header.surfaces *= 6;
    if (header.cubes && header.width != header.height) fail("damaged DDS: its cube's faces are not square");
    header.levels = std::max(claimed_side(field(file, at::levels)), 1);
    if (header.levels > std::max(full_chain({header.width, header.height}), 1))
        fail("damaged DDS: it claims {} mip levels", header.levels);
    header.hints.swizzled = is_swizzled(file, header.format);
    header.hints.lossy = header.format.has_blocks();
    header.hints.compression.blocks = header.hints.lossy && header.format.codec <= DdsCodec::bc3;
    return header;
}

Bytes make_dds_header(const DdsHeader& header, ByteView original) {
    Bytes bytes(original.begin(), original.end());
    bytes.resize(std::max(bytes.size(), legacy_size));
    const std::optional<DdsHeader> before = original.empty() ? std::nullopt : std::optional(parse_dds_header(original));
    if (before && !before->format.is_writable()) bytes.resize(legacy_size);
    if (!before || before->format.name != header.format.name || before->hints.srgb != header.hints.srgb ||
        before->premultiplied != header.premultiplied || (bytes.size() == legacy_size && header.format.name == "rg8")) {
        set_format(bytes, header);
    }
    // Loaders refuse a texture of one dimension that has several rows, and a pixel format of another size.
    if (bytes.size() == dx10_size) set_field(bytes, at::dimension, texture_2d);
    if (bytes.size() == dx10_size) set_field(bytes, at::layers, header.surfaces / (header.cubes ? 6 : 1));
    set_field(bytes, at::format_size, 32);
    const bool blocks = header.format.has_blocks(), mips = header.levels > 1;
    const uint32_t kept_flags = field(bytes, at::flags) & ~(has_pitch | has_size | has_depth);
    set_field(bytes, 0, four_cc("DDS "));
    set_field(bytes, at::size, legacy_size - 4);
    set_field(bytes, at::flags,
              kept_flags | required | (blocks ? has_size : has_pitch) | (mips ? uint32_t{has_levels} : 0));
    set_field(bytes, at::height, header.height);
    set_field(bytes, at::width, header.width);
    set_field(bytes, at::pitch, header.format.level_bytes(header.width, blocks ? header.height : 1));
    if (mips || !before || before->levels > 1) set_field(bytes, at::levels, header.levels);
    set_field(bytes, at::caps2, field(bytes, at::caps2) & ~volume);
    set_field(bytes, at::caps, field(bytes, at::caps) | texture | (mips ? complex | mipmap : 0));
    return bytes;
}

}  // namespace texup
