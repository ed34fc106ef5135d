#include <numeric>

#include "base/error.hpp"
#include "io/oiio/module.hpp"

namespace texup {
namespace {

using OIIO::ImageSpec;

void check(OIIO::ImageInput& input, bool succeeded) {
    const std::string message = input.geterror();
    if (!succeeded || !message.empty())
        fail("damaged or unsupported EXR: {}", message.empty() ? "it cannot be decoded" : first_line(message));
}

std::unique_ptr<OIIO::ImageInput> opened(const Path& path) {
    std::string start(12, '\0');
    if (open_file(path).read(start.data(), std::ssize(start)).gcount() == 0) fail("the file is empty");
    if (const Format format = format_signed_by(bytes_of(start)); !format || !is_exr(format)) fail("not an EXR file");
    std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create("openexr");
    if (!input) fail("OpenImageIO lacks its EXR reader");
    ImageSpec first;
    check(*input, input->open(path.string(), first));
    return input;
}

std::vector<float> numbers_in(const OIIO::ParamValue& attribute) {
    if (!attribute.type().is_floating_point()) return {};
    std::vector<float> numbers(attribute.type().basevalues());
    OIIO::convert_pixel_values(attribute.type().scalartype(), attribute.data(), OIIO::TypeFloat, numbers.data(),
                               static_cast<int>(numbers.size()));
    return numbers;
}

}  // namespace

std::vector<PassHeader> read_pass_headers_with_oiio(const Path& path) {
    const std::unique_ptr<OIIO::ImageInput> input = opened(path);
    std::vector<PassHeader> headers;
    for (int part = 0; input->seek_subimage(part, 0); ++part) {
        const ImageSpec& spec = input->spec();
        if (spec.deep) fail("deep EXR is no 2D picture");
        PassHeader& header =
            headers.emplace_back(PassHeader{spec.width, spec.height, spec.x, spec.y, spec.channelnames, {}, {}, spec});
        for (int c = 0; c < spec.nchannels; ++c)
            header.depths.push_back(spec.channelformat(c) == OIIO::TypeHalf ? Depth::f16 : Depth::f32);
        if (const OIIO::ParamValue* jitter = spec.find_attribute("jitter")) header.jitter = numbers_in(*jitter);
    }
    return headers;
}

Image read_passes_with_oiio(const Path& path, int part, std::span<const int> channels) {
    const std::unique_ptr<OIIO::ImageInput> input = opened(path);
    check(*input, input->seek_subimage(part, 0));
    const ImageSpec& spec = input->spec();
    const auto [first, last] = std::ranges::minmax(channels);
    if (last >= spec.nchannels) fail("the file has changed");
    // Wanted channels may lie either side of many others, so those are held for one band only.
    Image image(Layout{spec.width, spec.height, static_cast<int>(channels.size()), Depth::f32});
    std::vector<int> order(channels.begin(), channels.end());
    for (int& channel : order) channel -= first;
    const int rows = spec.tile_height > 0 ? spec.tile_height : 256;
    for (int y = 0; y < spec.height; y += rows) {
        Image band(Layout{spec.width, std::min(rows, spec.height - y), last + 1 - first, Depth::f32});
        const int top = spec.y + y, bottom = top + band.height;
        check(*input, spec.tile_height > 0 ? input->read_tiles(part, 0, spec.x, spec.x + spec.width, top, bottom, 0, 1,
                                                               first, last + 1, OIIO::TypeFloat, band.row(0))
                                           : input->read_scanlines(part, 0, top, bottom, 0, first, last + 1,
                                                                   OIIO::TypeFloat, band.row(0)));
        std::ranges::copy(with_channels(band, order).bytes, image.row(y));
    }
    return image;
}

void write_passes_with_oiio(const Image& image, const PassHeader& header, Sink& file) {
    const ImageSpec* source = std::any_cast<ImageSpec>(&header.native);
    ImageSpec spec(image.width, image.height, image.channels, type_of(image.depth));
    spec.channelnames = header.channels;
    spec.alpha_channel = image.has_alpha ? image.alpha() : -1;
    spec.attribute("compression", "zip");
    if (source) {
        spec.extra_attribs = source->extra_attribs;
        // These describe the passes. With Blender's mark, it would look for layers in the result.
        for (const char* pattern :
             {"jitter", "BlenderMultiChannel", "cryptomatte.*", "name", "textureformat", "openexr:.*mode"})
            spec.erase_attribute(pattern);
        std::tie(spec.x, spec.y, spec.width, spec.height) =
            std::tie(source->x, source->y, source->width, source->height);
        spec.set_roi_full(source->roi_full());
        resize_windows(spec, image.size());
    }
    if (header.jitter) spec.attribute("jitter", OIIO::TypeVector2, header.jitter->data());
    std::vector<int> order(image.channels);
    std::iota(order.begin(), order.end(), 0);
    Document document(Image{});
    document.format = format_named_by("*.exr");
    document.parts[0].native = OiioNative{spec, order};
    write_with_oiio({document, document.format, {}, {{rows_of(image), nullptr}}}, file);
}

}  // namespace texup
