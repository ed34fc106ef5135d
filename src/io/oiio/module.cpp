#include "io/oiio/module.hpp"

#include "api/texup/export.hpp"

namespace texup {

const char* plugin_for(Format format) {
    switch (format) {
        case Format::tiff: return "tiff";
        case Format::exr: return "openexr";
        case Format::hdr: return "hdr";
        case Format::dds: return "dds";
        default: return "psd";
    }
}

OIIO::TypeDesc type_of(Depth depth) {
    return std::array{OIIO::TypeUInt8, OIIO::TypeUInt16, OIIO::TypeHalf, OIIO::TypeFloat}[static_cast<size_t>(depth)];
}

std::string first_line(const std::string& message) { return message.substr(0, message.find('\n')); }

}  // namespace texup

extern "C" TEXUP_EXPORT const texup::OiioModule texup_oiio{texup::read_with_oiio, texup::write_with_oiio,
                                                           texup::read_pass_headers_with_oiio,
                                                           texup::read_passes_with_oiio, texup::write_passes_with_oiio};
