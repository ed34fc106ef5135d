#include "image/rows.hpp"

#include "base/parallel.hpp"

namespace texup {

RowSource rows_of(const Image& image) {
    return {image, [&image](int first, int count) { return cropped(image, {0, first, image.width, count}); }};
}

void for_each_band(const RowSource& source, RowOrder order,
                   const std::function<std::function<void()>(Image, int)>& encode) {
    const int height = source.layout.height, at_once = band_rows * source.bands_at_once;
    const int calls = (height + at_once - 1) / at_once;
    parallel_in_order(calls, [&](int i) {
        const int first = (order == RowOrder::top_down ? i : calls - 1 - i) * at_once;
        Image rows = source.rows(first, std::min(at_once, height - first));
        const std::vector<Rect> bands = tiles_of(rows.whole(), {rows.width, band_rows});
        std::vector<std::function<void()>> steps(bands.size());
        if (bands.size() == 1) {
            steps[0] = encode(std::move(rows), first);
        } else {
            parallel_for(static_cast<int>(bands.size()),
                         [&](int k) { steps[k] = encode(cropped(rows, bands[k]), first + bands[k].y); });
        }
        if (order == RowOrder::bottom_up) std::ranges::reverse(steps);
        return [writes = std::move(steps)] {
            for (const std::function<void()>& write : writes) write();
        };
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
