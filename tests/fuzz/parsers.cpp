// The parsers that are ours, under libFuzzer. Any input may be refused, and none may crash.
#include <sstream>

#include "base/context.hpp"
#include "base/error.hpp"
#include "io/bytes.hpp"
#include "io/codec.hpp"
#include "io/dds/header.hpp"
#include "io/headers.hpp"
#include "io/png.hpp"
#include "network/dispatch.hpp"
#include "network/model_file.hpp"

namespace texup {

extern const Coder bmp_coder, dds_coder, tga_coder;

// Nothing is encoded here, and this makes all code run as it does on the plainest CPU.
const Kernels plain{};
const Kernels& active_kernels() { return plain; }
std::vector<const Kernels*> supported_kernels() { return {&plain}; }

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
    } else if (text.starts_with("8BPS")) {
        check_psd(file);
        // The picture that OpenImageIO would have read.
        const Layout layout{static_cast<int>(big_field(file, 18) % 128), static_cast<int>(big_field(file, 14) % 128),
                            3};
        Document document{Image(layout)};
        add_saved_channel(file, document);
    } else if (text.starts_with("#?")) {
        const RadianceHeader header(file);
        without_old_runs(file);
    } else if (text.starts_with("\x89PNG") && text.find("IDAT") != std::string_view::npos) {
        Image image(Layout{32, 32, 1 + file[4] % 4, file[5] % 2 == 0 ? Depth::u8 : Depth::u16});
        read_plain_png_rows(stream.seekg(static_cast<std::streamoff>(text.find("IDAT")) - 4), image);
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
