#include "train/reduction.hpp"

#include <turbojpeg.h>

#include <memory>

#include "base/error.hpp"
#include "blocks/blocks.hpp"
#include "image/resample.hpp"

namespace texup {
namespace {

Reduced through_jpeg(Image image, int quality, int subsampling) {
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
    return {std::move(image), {.jpeg = jpeg_step(quality), .halved_chroma = subsampling != TJSAMP_444}};
}

Reduced through_bc1(Image image) {
    std::vector<uint8_t> blocks(tiles_of(image.whole(), 4).size() * block_bytes(BlockCodec::bc1));
    encode_blocks(BlockCodec::bc1, false, image, blocks.data());
    decode_blocks(BlockCodec::bc1, false, blocks.data(), image);
    return {std::move(image), {.blocks = true}};
}

template <class T>
T any_of(std::initializer_list<T> choices, Random& random) {
    return choices.begin()[random.below(static_cast<int>(choices.size()))];
}

Filter kernel_of(Reduction reduction, Random& random) {
    using enum Filter;
    switch (reduction) {
        case Reduction::bilinear: return bilinear;
        case Reduction::bicubic: return bicubic;
        case Reduction::lanczos: return lanczos;
        case Reduction::jpeg:
        case Reduction::blocks: return any_of({nearest, nearest, nearest, nearest, bicubic, lanczos}, random);
        default: return nearest;
    }
}

// Most programs save at 75 to 90, and old games went lower.
int any_quality(Random& random) { return any_of({25, 45, 60, 65, 70, 70, 75, 80, 85, 88}, random) + random.below(12); }

}  // namespace

Reduced reduced(const Image& full, int scale, Reduction reduction, Edges edges, Random& random) {
    Image small = reduced(full, kernel_of(reduction, random), {full.width / scale, full.height / scale}, edges);
    switch (reduction) {
        case Reduction::jpeg90: return through_jpeg(small, 90, TJSAMP_444);
        case Reduction::jpeg75: return through_jpeg(small, 75, any_of({TJSAMP_444, TJSAMP_420}, random));
        case Reduction::jpeg: {
            const int quality = any_quality(random);
            const bool fine = random.below(100) < (quality > 85 ? 60 : 15);
            return through_jpeg(small, quality, fine ? TJSAMP_444 : random.below(12) == 0 ? TJSAMP_422 : TJSAMP_420);
        }
        case Reduction::bc1:
        case Reduction::blocks: return through_bc1(std::move(small));
        default: return {std::move(small), {}};
    }
}

}  // namespace texup
