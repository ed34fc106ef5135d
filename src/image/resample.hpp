#pragma once

#include "image/filter.hpp"

namespace texup {

// How each texel along one axis of a result is made from a run of source texels.
struct Taps {
    int count = 0;               // for each texel
    std::vector<int> first;      // source texel
    std::vector<float> weights;  // that sum to 1 for each texel

    // Of result texels `from` to `from + size`, when `source` texels become `result`. The filter is widened where that
    // reduces, and `nearest` then averages areas.
    Taps(Filter filter, int source, int result, int from, int size);

    int begin() const { return first.front(); }
    int length() const { return first.back() + count - begin(); }
};

// The source texels that the taps read.
inline Rect footprint(const Taps& x, const Taps& y) { return {x.begin(), y.begin(), x.length(), y.length()}; }

// `source` holds `rect`, which covers the taps' footprint. A flat area stays exact.
Plane resampled(const Plane& source, Rect rect, const Taps& x, const Taps& y);

// Antialiased, on stored values.
Image reduced(const Image& image, Filter filter, Size size, Edges edges = {});

}  // namespace texup
