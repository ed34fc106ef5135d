#include "image/filter.hpp"
#include "stages/stages.hpp"

namespace texup {
namespace {

// A compressed source is anchored over windows of this side, whose mean may move a little.
constexpr int window_side = 8, blur_reach = 5;

// Whether the 3×3 round a texel holds one value.
bool is_flat_around(const Plane& plane, int x, int y) {
    int same = 0;
    while (same < 9 && plane.at(x + same % 3 - 1, y + same / 3 - 1) == plane.at(x, y)) ++same;
    return same == 9;
}

// What each source texel has more than the mean of those that replace it, once they are within `range`. It is laid out
// like the source, with 0 in the margin.
Plane shortfall(const Plane& source, Plane& result, Range range) {
    const int width = source.width() - 2, scale = result.width() / width;
    Plane missing(source.width(), source.height());
    std::vector<float> sums(result.width());
    for (int y = 0; y < source.height() - 2; ++y) {
        std::ranges::fill(sums, 0.0F);
        // As differences from one row, so that a flat area gives exactly 0.
        const float* first = result.row(y * scale);
        for (int v = 0; v < scale; ++v) {
            float* row = result.row(y * scale + v);
            for (int x = 0; x < result.width(); ++x) row[x] = range.clamp(row[x]);
            for (int x = 0; x < result.width(); ++x) sums[x] += first[x] - row[x];
        }
        for (int x = 0; x < width; ++x) {
            float sum = 0;
            for (int i = x * scale; i < (x + 1) * scale; ++i)
                sum += sums[i] + static_cast<float>(scale) * (source.at(x + 1, y + 1) - first[i]);
            missing.at(x + 1, y + 1) = sum / static_cast<float>(scale * scale);
        }
    }
    return missing;
}

// Makes the texels that replace each of `means` average to it. Most of the correction is enlarged smoothly, or its
// texels would show. Amid a flat area the result is flat.
void anchor_to(const Plane& means, const Plane& missing, Plane& result, Range range) {
    const int scale = result.width() / (means.width() - 2);
    const Plane fine = enlarge(missing, Filter::bilinear, scale);
    for (size_t i = 0; i < result.size(); ++i) result[i] = range.clamp(result[i] + fine[i]);
    for (int y = 0; y < means.height() - 2; ++y) {
        for (int x = 0; x < means.width() - 2; ++x) {
            if (!is_flat_around(means, x + 1, y + 1)) continue;
            const float value = means.at(x + 1, y + 1);
            for (int v = 0; v < scale; ++v) std::fill_n(&result.at(x * scale, y * scale + v), scale, value);
        }
    }
    keep_means(means, result);
}

// Each texel joined with those from `first` to `last` texels after it, on both axes. Near the border it is rubbish.
template <class Join>
Plane over_window(Plane plane, int first, int last, Join join) {
    const ptrdiff_t width = plane.width(), size = std::ssize(plane.values());
    for (const ptrdiff_t step : {ptrdiff_t{1}, width}) {
        const Plane from = plane;
        for (int offset = first; offset <= last; ++offset) {
            const ptrdiff_t shift = offset * step, end = std::min(size, size - shift);
            for (ptrdiff_t i = std::max<ptrdiff_t>(0, -shift); offset != 0 && i < end; ++i)
                plane[i] = join(plane[i], from[i + shift]);
        }
    }
    return plane;
}

// The part of a shortfall that may stay, because it is a codec's blocks and ripples being taken out. That is what is
// finer than a block, weakened wherever it would move a window's mean too far.
Plane tolerated(const Plane& missing, float allowed_move) {
    const auto sums = [](Plane plane, int first, int last) {
        return over_window(std::move(plane), first, last, std::plus{});
    };
    Plane fine = sums(sums(missing, -blur_reach, 0), 0, blur_reach), sizes = fine;
    constexpr float blur_area = (blur_reach + 1) * (blur_reach + 1), window_area = window_side * window_side;
    for (size_t i = 0; i < fine.size(); ++i) {
        fine[i] = missing[i] - fine[i] / (blur_area * blur_area);
        sizes[i] = std::abs(fine[i]);
    }
    Plane shares = sums(fine, 0, window_side - 1);
    sizes = sums(std::move(sizes), 0, window_side - 1);
    // Weakening one side of a ripple alone moves the mean too, so a part of its size counts as if it were mean.
    constexpr float unevenness = 0.15F;
    for (size_t i = 0; i < shares.size(); ++i)
        shares[i] = allowed_move / std::max((std::abs(shares[i]) + unevenness * sizes[i]) / window_area, allowed_move);
    shares = over_window(std::move(shares), 1 - window_side, 0, [](float a, float b) { return std::min(a, b); });
    for (size_t i = 0; i < fine.size(); ++i) fine[i] *= shares[i];
    return fine;
}

// The means that a compressed source's result is to have. It takes what they leave out off `missing`.
Plane cleaned(const Plane& source, Plane& missing, Range range, float slack) {
    const Plane kept = tolerated(missing, slack);
    Plane means = source;
    for (int y = 1; y + 1 < means.height(); ++y) {
        for (int x = 1; x + 1 < means.width(); ++x) {
            // What is flat well round a texel stays exactly so.
            const float move = is_flat_around(source, x, y) && missing.at(x, y) == 0 ? 0 : kept.at(x, y);
            means.at(x, y) = range.clamp(source.at(x, y) - move);
            missing.at(x, y) -= move;
        }
    }
    return means;
}

}  // namespace

void keep_means(const Plane& source, Plane& result) {
    const int scale = result.width() / (source.width() - 2);
    for (int y = 0; y < result.height() / scale; ++y) {
        for (int x = 0; x < result.width() / scale; ++x) {
            const auto for_block = [&](auto visit) {
                for (int v = 0; v < scale; ++v) std::for_each_n(&result.at(x * scale, y * scale + v), scale, visit);
            };
            const double wanted = source.at(x + 1, y + 1);
            Range range = range_around(source, x + 1, y + 1);
            double mean = 0;
            for_block([&](float value) {
                range.include(value);
                mean += static_cast<double>(value) / (scale * scale);
            });
            if (mean == wanted) continue;
            const double end = mean > wanted ? range.low : range.high, kept = (wanted - end) / (mean - end);
            for_block([&](float& value) { value = static_cast<float>(end + (value - end) * kept); });
        }
    }
}

Stage anchor(float slack, float strength, const std::vector<Range>& ranges) {
    const bool exact = slack == 0;
    const auto correct = [=](const Tile& source, Tile& result) {
        for (size_t c = 0; c < result.planes.size(); ++c) {
            Plane& plane = result.planes[c];
            const Plane own = strength < 1 ? plane : Plane();
            const Range range = c < ranges.size() ? ranges[c] : Range{0, 1};
            Plane missing = shortfall(source.planes[c], plane, range);
            const Plane means = exact ? source.planes[c] : cleaned(source.planes[c], missing, range, slack);
            anchor_to(means, missing, plane, range);
            for (size_t i = 0; i < own.size(); ++i) plane[i] = own[i] + strength * (plane[i] - own[i]);
        }
    };
    return {.after = correct, .context = 1, .overlap = exact ? 1 : 1 + blur_reach + window_side - 1};
}

}  // namespace texup
