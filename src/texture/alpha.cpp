#include "texture/alpha.hpp"

#include <cmath>

namespace texup {
namespace {

struct MeanStep {
    double sum = 0;
    size_t count = 0, zeros = 0;

    void add(float step) {
        if (!std::isfinite(step)) return;
        sum += step;
        zeros += step == 0;
        ++count;
    }
    double mean() const { return count > 0 ? sum / static_cast<double>(count) : 0; }
};

// Colour steps between neighbours, by how many of the two are hidden.
struct Steps {
    MeanStep visible, rim, hidden;
    bool lit = false;  // some hidden texel is not black

    void add_row(const Planes& rows, int colors, int width, bool has_below) {
        const Plane& alpha = rows[colors];
        const auto add = [&](size_t a, size_t b) {
            float step = 0;
            for (int c = 0; c < colors; ++c) step += std::abs(rows[c][a] - rows[c][b]);
            (alpha[a] > 0 && alpha[b] > 0 ? visible : alpha[a] > 0 || alpha[b] > 0 ? rim : hidden).add(step);
        };
        for (int x = 0; x < width; ++x) {
            if (x + 1 < width) add(x, x + 1);
            if (has_below) add(x, x + width);
            for (int c = 0; c < colors && alpha[x] <= 0; ++c) lit = lit || std::abs(rows[c][x]) > 0.01F;
        }
    }
};

}  // namespace

HiddenColor find_hidden_color(const Image& image) {
    Steps steps;
    for (int y = 0; y < image.height; y += image.height / 512 | 1) {
        steps.add_row(load(image, {0, y, image.width, 2}), image.colors, image.width, y + 1 < image.height);
    }
    if (steps.rim.count + steps.hidden.count == 0) return HiddenColor::none;
    if (steps.visible.count + steps.rim.count == 0) return HiddenColor::content;
    if (!steps.lit) return HiddenColor::blank;
    // Premultiplied colour under alpha 0 is light that is added, or a packed channel.
    if (image.premultiplied) return HiddenColor::content;
    const double visible = steps.visible.mean(), rim = steps.rim.mean(), hidden = steps.hidden.mean();
    const bool flat = steps.hidden.zeros * 10 >= steps.hidden.count * 9;
    // Content runs on across the rim, or is about as detailed as what shows. Filler is plainer, or is noise.
    const bool continuous = rim <= 2 * std::max(visible, std::min(hidden, 2 * visible));
    const bool alike = hidden >= visible / 4 && hidden <= visible * 4;
    return !flat && (continuous || alike) ? HiddenColor::content : HiddenColor::filler;
}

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

}  // namespace texup
