#include "io/read.hpp"
#include <utility>
#include "base/error.hpp"

namespace texup {
namespace {

Document decode(std::istream& stream, Format format, ReadOptions& options) {
    stream.clear();
    stream.seekg(0);
    options.format = format;
    Document document = format->code().read(stream, options);
    document.format = format;
    for (Part& part : document.parts) part.hints.name = options.name;
    return document;
}

}  // namespace

Document read_document(std::istream& stream, ReadOptions options) {
    std::string start(24, '\0');
    start.resize(stream.read(start.data(), std::ssize(start)).gcount());
    if (start.empty()) fail("the file is empty");
    if (start.starts_with("version https://git-lfs")) fail("a Git LFS pointer, not the image; run 'git lfs pull'");
    const Format named = format_named_by(options.name), signed_as = format_signed_by(bytes_of(start));
    if (signed_as) return decode(stream, signed_as, options);
    if (named && named->signatures.empty()) return decode(stream, named, options);
    if (named) fail("not a {} file, nor of any other format that texup reads", named->name);
    for (const Codec& codec : codecs()) {
        if (!codec.coder || !codec.signatures.empty()) continue;
        try {
            return decode(stream, &codec, options);
        } catch (const Error&) {
            continue;  // with no signature and no name, there is only trying
        }
    }
    fail("not an image that texup reads");
}

Document read_document(const Path& path, ReadOptions options) {
    std::ifstream stream = open_file(path);
    options.name = path.filename().string();
    return read_document(stream, std::move(options));
}

Image read_image(const Path& path) { return std::move(read_document(path).parts[0].image); }

void turn_upright(Document& document) {
    const int orientation = std::exchange(document.orientation, 1);
    if (orientation == 1) return;
    for (Part& part : document.parts) {
        const Turn turn(orientation);
        Compression& blocks = part.hints.compression;
        if (turn.from_right) blocks.x = part.image.width - blocks.x;
        if (turn.from_bottom) blocks.y = part.image.height - blocks.y;
        if (turn.transposed) std::swap(blocks.x, blocks.y);
        part.image = upright(part.image, orientation);
        for (Image& mip : part.mips) mip = upright(mip, orientation);
        if (part.palette) part.palette->indices = upright(part.palette->indices, orientation);
    }
}

}  // namespace texup
