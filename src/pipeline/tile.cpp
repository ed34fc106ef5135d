#include "pipeline/tile.hpp"
#include <algorithm>
#include <cstdint>

namespace texup {

void Tile::keep(Rect part) {
    if (part == rect) return;
    planes = cropped(planes, part.moved(-rect.x, -rect.y));
    rect = part;
}

int under(int index, int to, int from) {
    const int64_t centre = (2 * int64_t{index} + 1) * from, step = 2 * int64_t{to};
    return static_cast<int>((centre >= 0 ? centre : centre - step + 1) / step);
}

Rect under(Rect rect, Size to, Size from) {
    const int x = under(rect.x, to.width, from.width), y = under(rect.y, to.height, from.height);
    return {x, y, under(rect.x + rect.width - 1, to.width, from.width) + 1 - x,
            under(rect.y + rect.height - 1, to.height, from.height) + 1 - y};
}

Plane repeated(const Plane& plane, const Tile& source, const Tile& result) {
    const Rect rect = result.rect;
    std::vector<int> columns(rect.width);
    for (int x = 0; x < rect.width; ++x)
        columns[x] = under(rect.x + x, result.whole.width, source.whole.width) - source.rect.x;
    Plane values(rect.width, rect.height);
    for (int y = 0; y < rect.height; ++y) {
        const float* row = plane.row(under(rect.y + y, result.whole.height, source.whole.height) - source.rect.y);
        std::ranges::transform(columns, values.row(y), [row](int x) { return row[x]; });
    }
    return values;
}

}  // namespace texup
