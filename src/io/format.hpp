#pragma once

#include <array>
#include <optional>

#include "base/file.hpp"

namespace texup {

enum class Format { png, jpeg, tga, bmp, webp, dds, tiff, exr, hdr, psd };
constexpr auto names(Format) {
    return std::array{"PNG", "JPEG", "TGA", "BMP", "WebP", "DDS", "TIFF", "EXR", "HDR", "PSD"};
}

// By the extension, in any letter case.
std::optional<Format> format_named_by(const Path& path);

// By the first 12 bytes. TGA has no signature.
std::optional<Format> format_signed_by(ByteView start);

}  // namespace texup
