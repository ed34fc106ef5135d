#include "io/oiio/module.hpp"

#include <tiffio.h>

#include <mutex>

#include "api/texup/export.hpp"
#include "base/context.hpp"

namespace texup {

OIIO::TypeDesc type_of(Depth depth) {
    return std::array{OIIO::TypeUInt8, OIIO::TypeUInt16, OIIO::TypeHalf, OIIO::TypeFloat}[static_cast<size_t>(depth)];
}

void resize_windows(OIIO::ImageSpec& spec, Size size) {
    const double across = 1.0 * size.width / spec.width, down = 1.0 * size.height / spec.height;
    for (int* value : {&spec.x, &spec.width, &spec.full_x, &spec.full_width})
        *value = static_cast<int>(std::lround(*value * across));
    for (int* value : {&spec.y, &spec.height, &spec.full_y, &spec.full_height})
        *value = static_cast<int>(std::lround(*value * down));
}

std::string first_line(const std::string& message) { return message.substr(0, message.find('\n')); }

namespace {

// OpenImageIO 3 prints errors that nobody asked for, and lets libtiff print its own.
void quieten() {
    static std::once_flag once;
    std::call_once(once, [] {
        OIIO::attribute("oiio:print_uncaught_errors", 0);
        TIFFSetWarningHandler(nullptr);
        TIFFSetErrorHandler(nullptr);
    });
}

Document read_in(ByteView file, const ReadOptions& options, const Context& context) {
    const ContextScope scope(context);
    quieten();
    return read_with_oiio(file, options);
}

void write_in(const Output& output, Sink& sink, const Context& context) {
    const ContextScope scope(context);
    quieten();
    write_with_oiio(output, sink);
}

}  // namespace

extern "C" TEXUP_EXPORT const OiioModule texup_oiio{read_in, write_in, read_pass_headers_with_oiio,
                                                    read_passes_with_oiio, write_passes_with_oiio};

}  // namespace texup
