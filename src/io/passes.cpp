#include "io/codecs.hpp"

namespace texup {

std::vector<PassHeader> read_pass_headers(const Path& path) { return oiio().read_pass_headers(path); }

Image read_passes(const Path& path, int part, std::span<const int> channels) {
    return oiio().read_passes(path, part, channels);
}

void write_passes(const Image& image, const PassHeader& header, NewFile& file) {
    oiio().write_passes(image, header, file);
}

}  // namespace texup
