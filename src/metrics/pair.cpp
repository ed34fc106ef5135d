#include "metrics/pair.hpp"

#include <numeric>

#include "base/parallel.hpp"

namespace texup {

Pair pair_of(const Image& reference, const Image& test) {
    const auto reader = [](const Image& image) {
        return [&image](Rect rect) { return load(image, rect, {Edge::clamp, Edge::clamp}); };
    };
    return {reference.width, reference.height, reader(reference), reader(test)};
}

double sum_over_tiles(Rect area, int side, const std::function<double(Rect)>& score) {
    const std::vector<Rect> tiles = tiles_of(area, side);
    std::vector<double> sums(tiles.size());
    parallel_for(static_cast<int>(tiles.size()), [&](int i) { sums[i] = score(tiles[i]); });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace texup
