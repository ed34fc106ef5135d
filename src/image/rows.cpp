#include "image/rows.hpp"

#include "base/parallel.hpp"

namespace texup {

RowSource rows_of(const Image& image) {
    return {image, [&image](int first, int count) { return cropped(image, {0, first, image.width, count}); }};
}

void for_each_band(const RowSource& source, RowOrder order,
                   const std::function<std::function<void()>(Image, int)>& encode) {
    const int height = source.layout.height, bands = (height + band_rows - 1) / band_rows;
    parallel_in_order(bands, [&](int i) {
        const int first = (order == RowOrder::top_down ? i : bands - 1 - i) * band_rows;
        return encode(source.rows(first, std::min(band_rows, height - first)), first);
    });
}

Image whole_image(const RowSource& source) {
    Image image(source.layout);
    for_each_band(source, RowOrder::top_down, [&](const Image& band, int first) {
        std::ranges::copy(band.bytes, image.row(first));
        return [] {};
    });
    return image;
}

}  // namespace texup
