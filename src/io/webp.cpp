// Through libwebp itself: OpenImageIO premultiplies WebP, and its lossless mode changes pixels.
#include <webp/decode.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "base/error.hpp"
#include "io/codec.hpp"
#include "io/exif.hpp"

namespace texup {
namespace {

using Mux = std::unique_ptr<WebPMux, decltype(&WebPMuxDelete)>;

Mux chunks_of(ByteView file) {
    const WebPData data{file.data(), file.size()};
    Mux mux(WebPMuxCreate(&data, 0), WebPMuxDelete);
    if (!mux) fail("the WebP file is cut short or damaged");
    return mux;
}

Bytes encoded(const Image& image, bool lossless, int quality) {
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPPictureInit(&picture))
        fail("libwebp is not the version that texup was built with");
    const std::unique_ptr<WebPPicture, decltype(&WebPPictureFree)> cleanup(&picture, WebPPictureFree);
    config.lossless = lossless;
    config.quality = lossless ? 25 : static_cast<float>(quality);  // without loss, it is the effort
    config.method = lossless ? 2 : 4;
    config.exact = config.use_sharp_yuv = picture.use_argb = 1;
    picture.width = image.width;
    picture.height = image.height;
    Bytes file;
    picture.custom_ptr = &file;
    picture.writer = [](const uint8_t* data, size_t size, const WebPPicture* owner) {
        auto& bytes = *static_cast<Bytes*>(owner->custom_ptr);
        bytes.insert(bytes.end(), data, data + size);
        return 1;
    };
    const auto import = image.has_alpha ? WebPPictureImportRGBA : WebPPictureImportRGB;
    if (!import(&picture, image.row(0), static_cast<int>(image.row_bytes())) || !WebPEncode(&config, &picture)) {
        fail("WebP compression failed with libwebp's error {}", static_cast<int>(picture.error_code));
    }
    return file;
}

Document read_webp(ByteView file, const ReadOptions& options) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file.data(), file.size(), &features) != VP8_STATUS_OK)
        fail("the WebP file is cut short or damaged");
    if (features.has_animation) fail("animated WebP is not supported");
    const bool has_alpha = features.has_alpha != 0;
    Document document(options.allocate({features.width, features.height, 3 + has_alpha, Depth::u8, 3, has_alpha}));
    const Mux mux = chunks_of(file);
    Image& image = document.parts[0].image;
    const auto decode = has_alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
    if (!decode(file.data(), file.size(), image.row(0), image.bytes.size(), static_cast<int>(image.row_bytes()))) {
        fail("the WebP file is cut short or damaged");
    }
    document.parts[0].hints.lossy = features.format != 2;
    WebPData data;
    if (WebPMuxGetChunk(mux.get(), "ICCP", &data) == WEBP_MUX_OK)
        document.icc.assign(data.bytes, data.bytes + data.size);
    if (WebPMuxGetChunk(mux.get(), "EXIF", &data) == WEBP_MUX_OK)
        document.orientation = exif_orientation({data.bytes, data.size});
    return document;
}

void write_webp(const Output& output, Sink& file) {
    const Document& source = output.source;
    const bool lossy =
        source.format == output.format ? source.parts[0].hints.lossy : output.options.quality.has_value();
    const Bytes picture = encoded(whole_image(output.parts[0].texels), !lossy, output.quality());
    const Mux mux = chunks_of(picture);
    const auto attach = [&](const char* type, ByteView bytes) {
        const WebPData data{bytes.data(), bytes.size()};
        if (WebPMuxSetChunk(mux.get(), type, &data, 1) != WEBP_MUX_OK) throw std::bad_alloc();
    };
    if (!source.icc.empty()) attach("ICCP", source.icc);
    if (source.orientation != 1) attach("EXIF", exif_with(source.orientation));
    WebPData whole{};
    const std::unique_ptr<WebPData, decltype(&WebPDataClear)> cleanup(&whole, WebPDataClear);
    if (WebPMuxAssemble(mux.get(), &whole) != WEBP_MUX_OK) throw std::bad_alloc();
    file.write({whole.bytes, whole.size});
}

}  // namespace

extern const Coder webp_coder{from_bytes<read_webp>, write_webp};

}  // namespace texup
