// The table of formats. A new one is a file that defines its Coder, and a row here.
#include <algorithm>

#include "base/names.hpp"
#include "io/codec.hpp"

#ifndef TEXUP_WITHOUT
#define TEXUP_WITHOUT ""
#endif

// The Coder in src/io/NAME.cpp, or null if the build left that out.
#define TEXUP_CODER(name)                                                                          \
    [] {                                                                                           \
        extern const Coder name##_coder;                                                           \
        constexpr bool left_out =                                                                  \
            std::string_view(" " TEXUP_WITHOUT " ").find(" " #name " ") != std::string_view::npos; \
        constexpr const Coder* coder = left_out ? nullptr : &name##_coder;                         \
        return coder;                                                                              \
    }()

namespace texup {

std::span<const Codec> codecs() {
    using enum Depth;
    using Alpha = Capacity::Alpha;
    using namespace std::string_view_literals;
    // clang-format off
    static const std::vector<Codec> table{
        {"PNG", {".png"}, {"\x89PNG"}, TEXUP_CODER(png), {.depths = {u8, u16}, .palette = true, .profile = true}},
        {"JPEG", {".jpg", ".jpeg", ".jpe", ".jfif"}, {"\xff\xd8\xff"}, TEXUP_CODER(jpeg),
         {.depths = {u8}, .max_side = 65500, .alpha = Alpha::none, .profile = true}},
        {"TGA", {".tga"}, {}, TEXUP_CODER(tga), {.depths = {u8}, .max_side = 65535, .palette = true}},
        {"BMP", {".bmp"}, {"BM"}, TEXUP_CODER(bmp),
         {.depths = {u8}, .least_colors = 3, .palette = true, .profile = true}},
        {"WebP", {".webp"}, {"RIFF????WEBP"}, TEXUP_CODER(webp),
         {.depths = {u8}, .max_side = 16383, .least_colors = 3, .profile = true}},
        {"DDS", {".dds"}, {"DDS "}, TEXUP_CODER(dds), {.depths = {u8, u16, f16, f32}, .engine_side = 16384}},
        {"TIFF", {".tif", ".tiff", ".tx"}, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, TEXUP_CODER(oiio),
         {.depths = {u8, u16, f16, f32}, .alpha = Alpha::either, .extra_channels = true, .parts = true,
          .palette = true, .profile = true}, "tiff"},
        {"EXR", {".exr", ".tx"}, {"v/1\x01"}, TEXUP_CODER(oiio),
         {.depths = {f16, f32}, .alpha = Alpha::premultiplied, .extra_channels = true, .parts = true}, "openexr"},
        {"HDR", {".hdr", ".rgbe"}, {"#?"}, TEXUP_CODER(oiio),
         {.depths = {f32}, .least_colors = 3, .alpha = Alpha::none, .negative = false}, "hdr"},
        {"PSD", {".psd", ".psb"}, {"8BPS"}, TEXUP_CODER(oiio), {}, "psd"},
        {"PNM", {".pnm", ".ppm", ".pgm"}, {"P2", "P3", "P5", "P6"}, TEXUP_CODER(oiio),
         {.depths = {u8, u16}, .alpha = Alpha::none}, "pnm", true},
        {"DPX", {".dpx"}, {"SDPX", "XPDS"}, TEXUP_CODER(oiio), {.depths = {u8, u16, f32}, .least_colors = 3}, "dpx", true},
        {"SGI", {".sgi", ".rgb", ".rgba", ".bw"}, {"\x01\xda"}, TEXUP_CODER(oiio),
         {.depths = {u8, u16}, .max_side = 65535}, "sgi", true},
        {"picture", {".gif", ".pbm", ".pfm", ".jp2", ".j2k", ".j2c", ".cin", ".ico", ".iff", ".rla", ".pic", ".fits",
                     ".heic", ".heif", ".avif"}, {}, TEXUP_CODER(oiio), {}, "", true}};
    // clang-format on
    return table;
}

const Coder& Codec::code() const {
    if (!coder)
        fail("this texup was built without {}; convert the file to PNG or DDS first",
             is_guest         ? "OpenImageIO"
             : plugin.empty() ? name
                              : "OpenImageIO, which " + name + " needs");
    return *coder;
}

Format format_named_by(const Path& path) {
    const std::string extension = lower_case(path.extension().string());
    const auto found = std::ranges::find_if(
        codecs(), [&](const Codec& codec) { return std::ranges::count(codec.extensions, extension) > 0; });
    return found == codecs().end() ? nullptr : &*found;
}

Format format_signed_by(ByteView start) {
    const auto matches = [text = text_of(start)](std::string_view signature) {
        for (size_t i = 0; i < signature.size(); ++i) {
            if (i >= text.size() || (text[i] != signature[i] && (i < 2 || signature[i] != '?'))) return false;
        }
        return true;
    };
    const auto found = std::ranges::find_if(
        codecs(), [&](const Codec& codec) { return std::ranges::any_of(codec.signatures, matches); });
    return found == codecs().end() ? nullptr : &*found;
}

std::string writable_extensions() {
    std::string list;
    for (const Codec& codec : codecs()) {
        if (codec.coder && codec.is_writable()) list += (list.empty() ? "" : "|") + codec.extensions[0].substr(1);
    }
    return list;
}

}  // namespace texup
