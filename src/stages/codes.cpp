#include "stages/stages.hpp"

namespace texup {
namespace {

// The last source texel whose centre is not past that of a result's texel.
int before_centre(int index, int to, int from) { return (under(index, to, 2 * from) - 1) >> 1; }

}  // namespace

Stage keep_codes(std::vector<int> channels) {
    const auto snap = [coded = std::move(channels)](const Tile& source, Tile& result) {
        const Rect rect = result.rect;
        std::vector<int> columns(rect.width);
        for (int x = 0; x < rect.width; ++x)
            columns[x] = before_centre(rect.x + x, result.whole.width, source.whole.width) - source.rect.x;
        for (const int c : coded) {
            for (int y = 0; y < rect.height; ++y) {
                const int top = before_centre(rect.y + y, result.whole.height, source.whole.height) - source.rect.y;
                const float *above = source.planes[c].row(top), *below = source.planes[c].row(top + 1);
                for (float* value = result.planes[c].row(y); const int x : columns) {
                    const std::array codes{above[x], above[x + 1], below[x], below[x + 1]};
                    *value = *std::ranges::min_element(codes, {},
                                                       [made = *value](float code) { return std::abs(code - made); });
                    ++value;
                }
            }
        }
    };
    return {.after = snap, .context = 1};
}

}  // namespace texup
