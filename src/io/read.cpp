#include "io/read.hpp"

#include "base/names.hpp"
#include "io/codecs.hpp"

namespace texup {
namespace {

Format identify(std::istream& stream, const Path& path) {
    std::string start(24, '\0');
    start.resize(stream.read(start.data(), std::ssize(start)).gcount());
    stream.clear();
    stream.seekg(0);
    if (start.empty()) fail("the file is empty");
    if (const auto format = format_signed_by(bytes_of(start))) return *format;
    if (start.starts_with("version https://git-lfs")) fail("a Git LFS pointer, not the image; run 'git lfs pull'");
    const std::optional<Format> named = format_named_by(path);
    if (named == Format::tga) return Format::tga;
    if (named) fail("not a {} file, nor of any other format that texup reads", name_of(*named));
    fail("not an image that texup reads ({})", all_names<Format>());
}

Document decode(std::istream& stream, Format format, const std::string& name, const ReadOptions& options) {
    switch (format) {
        case Format::png: return read_png(stream, options);
        case Format::jpeg: return read_jpeg(read_all(stream), options);
        case Format::tga: return read_tga(read_all(stream), options);
        case Format::bmp: return read_bmp(read_all(stream), options);
        case Format::webp: return read_webp(read_all(stream), options);
        case Format::dds: return read_dds(read_all(stream), name, options);
        default: return oiio().read(read_all(stream), format, options);
    }
}

}  // namespace

const OiioModule& oiio() {
    static const void* const module =
        about("cannot load the OpenImageIO module", [] { return module_symbol("texup-oiio", "texup_oiio"); });
    return *static_cast<const OiioModule*>(module);
}

Document read_document(const Path& path, const ReadOptions& options) {
    std::ifstream stream = open_file(path);
    Document document = decode(stream, identify(stream, path), path.filename().string(), options);
    for (Part& part : document.parts) part.hints.name = path.filename().string();
    return document;
}

Image read_image(const Path& path) { return std::move(read_document(path).parts[0].image); }

void turn_upright(Document& document) {
    const int orientation = std::exchange(document.orientation, 1);
    if (orientation == 1) return;
    for (Part& part : document.parts) {
        part.image = upright(part.image, orientation);
        for (Image& mip : part.mips) mip = upright(mip, orientation);
        if (part.palette) part.palette->indices = upright(part.palette->indices, orientation);
    }
}

}  // namespace texup
