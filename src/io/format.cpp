#include "io/format.hpp"

#include <map>

#include "base/names.hpp"

namespace texup {

std::optional<Format> format_named_by(const Path& path) {
    using enum Format;
    static const std::map<std::string, Format> extensions{
        {".png", png}, {".jpg", jpeg},  {".jpeg", jpeg}, {".jpe", jpeg}, {".jfif", jpeg}, {".tga", tga},
        {".bmp", bmp}, {".webp", webp}, {".dds", dds},   {".tif", tiff}, {".tiff", tiff}, {".tx", tiff},
        {".exr", exr}, {".hdr", hdr},   {".rgbe", hdr},  {".psd", psd},  {".psb", psd}};
    const auto found = extensions.find(lower_case(path.extension().string()));
    return found == extensions.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Format> format_signed_by(ByteView start) {
    using enum Format;
    using namespace std::string_view_literals;
    constexpr std::array<std::pair<std::string_view, Format>, 11> signatures{{{"\x89PNG", png},
                                                                              {"\xff\xd8\xff", jpeg},
                                                                              {"BM", bmp},
                                                                              {"DDS ", dds},
                                                                              {"II*\0"sv, tiff},
                                                                              {"MM\0*"sv, tiff},
                                                                              {"II+\0"sv, tiff},
                                                                              {"MM\0+"sv, tiff},
                                                                              {"v/1\x01", exr},
                                                                              {"#?", hdr},
                                                                              {"8BPS", psd}}};
    const std::string_view text = text_of(start);
    if (text.size() >= 12 && text.starts_with("RIFF") && text.substr(8, 4) == "WEBP") return webp;
    for (const auto& [signature, format] : signatures) {
        if (text.starts_with(signature)) return format;
    }
    return std::nullopt;
}

}  // namespace texup
