#include "stages/stages.hpp"

namespace texup {

void bleed(std::span<Plane> colors, const Plane& coverage) {
    const ptrdiff_t width = coverage.width();
    const std::array<ptrdiff_t, 8> neighbours{-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1};
    Plane weights = coverage;
    std::vector<ptrdiff_t> waiting;
    for (ptrdiff_t y = 1; y + 1 < coverage.height(); ++y) {
        for (ptrdiff_t i = y * width + 1; i < (y + 1) * width - 1; ++i) {
            if (weights[i] <= 0) waiting.push_back(i);
        }
    }
    std::vector<std::pair<ptrdiff_t, float>> ring;
    for (int distance = 0; distance < bleed_reach && (distance == 0 || !ring.empty()); ++distance) {
        ring.clear();
        std::erase_if(waiting, [&](ptrdiff_t i) {
            float total = 0;
            for (const ptrdiff_t step : neighbours) total += std::max(weights[i + step], 0.0F);
            if (total <= 0) return false;
            for (Plane& plane : colors) {
                double sum = 0, weight = 0;  // in doubles, a flat colour stays exact
                for (const ptrdiff_t step : neighbours) {
                    if (weights[i + step] <= 0) continue;
                    sum += static_cast<double>(weights[i + step]) * plane[i + step];
                    weight += weights[i + step];
                }
                plane[i] = static_cast<float>(sum / weight);
            }
            ring.emplace_back(i, total);
            return true;
        });
        for (const auto& [i, weight] : ring) weights[i] = weight;
    }
}

Stage spread_color(const Layout& source, const Layout& target, bool by_alpha, bool by_key, bool spreads) {
    const auto straighten = [=](Tile& tile) {
        const std::span colors = std::span(tile.planes).first(source.colors);
        Plane coverage = by_alpha ? tile.planes[source.alpha()] : tile.planes.back();
        for (size_t c = 0; by_alpha && source.premultiplied && c < colors.size(); ++c) {
            for (size_t i = 0; i < coverage.size(); ++i) colors[c][i] /= coverage[i] > 1e-12F ? coverage[i] : 1;
        }
        for (size_t i = 0; by_key && i < coverage.size(); ++i) coverage[i] *= tile.planes.back()[i];
        if (spreads) bleed(colors, coverage);
    };
    const auto premultiply = [=](const Tile&, Tile& tile) {
        Plane& alpha = tile.planes[source.alpha()];
        for (float& value : alpha.values()) value = std::max(value, 0.0F);
        for (Plane& plane : std::span(tile.planes).first(source.colors)) {
            for (size_t i = 0; i < plane.size(); ++i) plane[i] *= alpha[i];
        }
    };
    Stage stage{.before = straighten, .margin = bleed_reach};
    if (by_alpha && target.premultiplied) stage.after = premultiply;
    return stage;
}

}  // namespace texup
