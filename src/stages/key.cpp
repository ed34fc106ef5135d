#include "stages/stages.hpp"

namespace texup {
namespace {

float key_value(const Key& key, size_t channel) { return static_cast<float>(key[channel]) / 255; }

bool is_near_key(std::span<const Plane> colors, size_t texel, const Key& key, float steps) {
    for (size_t c = 0; c < key.size(); ++c) {
        if (!(std::abs(colors[c % colors.size()][texel] - key_value(key, c)) * 255 <= steps)) return false;
    }
    return true;
}

// 0 where the colour is the key, and 1 elsewhere.
Plane key_coverage(std::span<const Plane> colors, const Key& key) {
    Plane coverage(colors[0].width(), colors[0].height());
    for (size_t i = 0; i < coverage.size(); ++i) coverage[i] = is_near_key(colors, i, key, 0.5F) ? 0 : 1;
    return coverage;
}

// Writes the key where `coverage` is under a half, and keeps every other texel off it.
void apply_key(std::span<Plane> colors, const Plane& coverage, const Key& key) {
    for (size_t i = 0; i < coverage.size(); ++i) {
        if (coverage[i] < 0.5F) {
            for (size_t c = 0; c < colors.size(); ++c) colors[c][i] = key_value(key, c);
        } else if (is_near_key(colors, i, key, 0.51F)) {
            colors[0][i] = key_value(key, 0) + (key[0] < 128 ? 1.0F : -1.0F) / 255;
        }
    }
}

}  // namespace

Stage keep_key(Key key, int colors) {
    return {
        .before =
            [=](Tile& source) { source.planes.push_back(key_coverage(std::span(source.planes).first(colors), key)); },
        .after =
            [=](const Tile&, Tile& result) {
                apply_key(std::span(result.planes).first(colors), result.planes.back(), key);
                result.planes.pop_back();
            }};
}

}  // namespace texup
