// OpenImageIO compresses with zlib, which takes several times as long as the network. Here each band is compressed
// where it is made.
#include "io/deflate.hpp"
#include "io/oiio/tiff_file.hpp"

namespace texup {
namespace {

// Each value is stored less the one on its left.
template <class T>
Bytes zip_strip(const Image& band, Rect strip) {
    const ptrdiff_t step = band.channels, count = band.width * step;
    UnsetVector<T> steps(count * strip.height);
    for (int y = 0; y < strip.height; ++y) {
        const T* __restrict from = reinterpret_cast<const T*>(band.row(strip.y + y));
        T* __restrict to = &steps[y * count];
        std::copy_n(from, step, to);
        for (ptrdiff_t i = step; i < count; ++i) to[i] = from[i] - from[i - step];
    }
    return deflated({reinterpret_cast<const uint8_t*>(steps.data()), steps.size() * sizeof(T)}, Deflate::zlib);
}

}  // namespace

bool has_usual_strips(const OIIO::ImageSpec& spec) {
    return spec.tile_width == 0 && spec.get_string_attribute("compression") == "zip" &&
           !spec.find_attribute("oiio:BitsPerSample") && spec.channelformats.empty() &&
           (spec.format == OIIO::TypeUInt8 || spec.format == OIIO::TypeUInt16);
}

void write_tiff_strips(const RowSource& source, std::span<const int> order, const Path& file) {
    const Tiff tiff = opened_to_write(file, "r+");
    int rows = 0;
    uint16_t predictor = 0;
    TIFFGetField(tiff.get(), TIFFTAG_ROWSPERSTRIP, &rows);
    TIFFGetField(tiff.get(), TIFFTAG_PREDICTOR, &predictor);
    check_written(rows > 0 && band_rows % rows == 0 && predictor == PREDICTOR_HORIZONTAL);
    for_each_band(source, RowOrder::top_down, [&](Image band, int first) {
        if (!std::ranges::is_sorted(order)) band = with_channels(band, order);
        std::vector<Bytes> strips;
        for (const Rect& strip : tiles_of(band.whole(), {band.width, rows}))
            strips.push_back(band.depth == Depth::u8 ? zip_strip<uint8_t>(band, strip)
                                                     : zip_strip<uint16_t>(band, strip));
        return [&tiff, number = first / rows, all = std::move(strips)]() mutable {
            for (Bytes& strip : all)
                check_written(TIFFWriteRawStrip(tiff.get(), number++, strip.data(), std::ssize(strip)) >= 0);
        };
    });
    check_written(TIFFFlush(tiff.get()) == 1);
}

}  // namespace texup
