#include "base/error.hpp"
#include "io/oiio.hpp"

namespace texup {

const OiioModule& oiio() {
    static const void* const module =
        about("cannot load the OpenImageIO module", [] { return module_symbol("texup-oiio", "texup_oiio"); });
    return *static_cast<const OiioModule*>(module);
}

std::vector<PassHeader> read_pass_headers(const Path& path) { return oiio().read_pass_headers(path); }

Image read_passes(const Path& path, int part, std::span<const int> channels) {
    return oiio().read_passes(path, part, channels);
}

void write_passes(const Image& image, const PassHeader& header, Sink& file) {
    oiio().write_passes(image, header, file);
}

}  // namespace texup
