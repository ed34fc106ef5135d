// The parsers that are ours, under libFuzzer. Any input may be refused, and none may crash.
#include <sstream>

#include "base/context.hpp"
#include "base/error.hpp"
#include "io/codec.hpp"
#include "io/dds/header.hpp"
#include "io/oiio.hpp"
#include "network/model_file.hpp"

namespace texup {

extern const Coder bmp_coder, dds_coder, tga_coder;

// OpenImageIO's decoder for BC6H and BC7 is not under test.
const OiioModule& oiio() { fail("no OpenImageIO here"); }

namespace {

void parse(ByteView file) {
    Context small;
    small.max_side = 128;
    const ContextScope scope(small);
    const std::string_view text = text_of(file);
    std::istringstream stream{std::string(text)};
    if (text.starts_with("DDS ")) {
        dds_coder.read(stream, {});
        const DdsHeader header = parse_dds_header(file);
        if (parse_dds_header(make_dds_header(header, file.first(header.size))).surfaces != header.surfaces)
            std::abort();
    } else if (text.starts_with("BM")) {
        bmp_coder.read(stream, {});
    } else if (file.size() > 8 && file[8] == '{') {
        model_from(parse_tensors(file));
    } else {
        tga_coder.read(stream, {});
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
