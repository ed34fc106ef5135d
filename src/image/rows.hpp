#pragma once

#include <functional>

#include "image/image.hpp"

namespace texup {

// An image that is made a band of rows at a time, so that a writer need not hold it whole.
struct RowSource {
    Layout layout;
    std::function<Image(int first, int count)> rows;
    int bands_at_once = 1;  // that it is worth asking for, where each call has a halo to pay for
};

// `image` must outlive the result.
RowSource rows_of(const Image& image);

// Rows in a band. Fixed, so that a file's bytes do not depend on the thread count.
constexpr int band_rows = 128;

enum class RowOrder { top_down, bottom_up };

// Makes the bands on all threads. `encode` gets each with its first row, and returns the step that writes it; those
// steps run one at a time, in order.
void for_each_band(const RowSource& source, RowOrder order,
                   const std::function<std::function<void()>(Image, int)>& encode);

Image whole_image(const RowSource& source);

}  // namespace texup
