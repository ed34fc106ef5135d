// The parsers that are ours, under libFuzzer. Any input may be refused, and none may crash.
#include "base/error.hpp"
#include "io/codecs.hpp"
#include "io/dds/header.hpp"
#include "network/model_file.hpp"

namespace texup {

// OpenImageIO's decoder for BC6H and BC7 is not under test.
const OiioModule& oiio() { fail("no OpenImageIO here"); }

namespace {

void parse(ByteView file) {
    const ReadOptions small{128, nullptr};
    const std::optional<Format> format = format_signed_by(file);
    if (format == Format::dds) {
        read_dds(file, "", small);
        const DdsHeader header = parse_dds_header(file);
        if (parse_dds_header(make_dds_header(header, file.first(header.size))).surfaces != header.surfaces)
            std::abort();
    } else if (format == Format::bmp) {
        read_bmp(file, small);
    } else if (file.size() > 8 && file[8] == '{') {
        model_from(parse_tensors(file));
    } else {
        read_tga(file, small);
    }
}

}  // namespace
}  // namespace texup

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    try {
        texup::parse({data, size});
    } catch (const texup::Error&) {
        // A refusal is a right answer.
    }
    return 0;
}
