#include "train/reduction.hpp"

#include <squish.h>
#include <turbojpeg.h>

#include <memory>

#include "base/error.hpp"
#include "image/filter.hpp"

namespace texup {
namespace {

Image through_jpeg(Image image, int quality, int subsampling) {
    const std::unique_ptr<void, decltype(&tjDestroy)> encoder(tjInitCompress(), tjDestroy),
        decoder(tjInitDecompress(), tjDestroy);
    unsigned long size = tjBufSize(image.width, image.height, subsampling);
    std::vector<uint8_t> file(size);
    uint8_t* data = file.data();
    if (tjCompress2(encoder.get(), image.row(0), image.width, 0, image.height, TJPF_RGB, &data, &size, subsampling,
                    quality, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) != 0 ||
        tjDecompress2(decoder.get(), data, size, image.row(0), image.width, 0, image.height, TJPF_RGB, 0) != 0) {
        fail("JPEG compression failed: {}", tjGetErrorStr());
    }
    return image;
}

Image through_bc1(const Image& image) {
    constexpr int flags = squish::kDxt1 | squish::kColourRangeFit;
    Image rgba = with_channels(image, std::array{0, 1, 2, 0});
    for (size_t i = 3; i < rgba.bytes.size(); i += 4) rgba.bytes[i] = 255;
    std::vector<uint8_t> blocks(squish::GetStorageRequirements(image.width, image.height, flags));
    squish::CompressImage(rgba.row(0), image.width, image.height, blocks.data(), flags);
    squish::DecompressImage(rgba.row(0), image.width, image.height, blocks.data(), flags);
    return rgb_of(rgba);
}

}  // namespace

Image reduced(const Image& full, Reduction reduction, int variant) {
    if (reduction == Reduction::bicubic) return halved(full, Filter::bicubic);
    if (reduction == Reduction::lanczos) return halved(full, Filter::lanczos);
    Image small = halved(full, Filter::nearest);
    switch (reduction) {
        case Reduction::jpeg90: return through_jpeg(small, 90, TJSAMP_444);
        case Reduction::jpeg75: return through_jpeg(small, 75, variant % 2 == 0 ? TJSAMP_444 : TJSAMP_420);
        case Reduction::bc1: return through_bc1(small);
        default: return small;
    }
}

}  // namespace texup
