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
    MeanStep far_hidden;  // between hidden texels four apart
    bool lit = false;     // some hidden texel is not black

    void add_row(const Planes& rows, int colors, int width, bool has_below) {
        const Plane& alpha = rows[colors];
        const auto step = [&](size_t a, size_t b) {
            float sum = 0;
            for (int c = 0; c < colors; ++c) sum += std::abs(rows[c][a] - rows[c][b]);
            return sum;
        };
        const auto add = [&](size_t a, size_t b) {
            (alpha[a] > 0 && alpha[b] > 0 ? visible : alpha[a] > 0 || alpha[b] > 0 ? rim : hidden).add(step(a, b));
        };
        for (int x = 0; x < width; ++x) {
            if (x + 1 < width) add(x, x + 1);
            if (x + 4 < width && alpha[x] <= 0 && alpha[x + 4] <= 0) far_hidden.add(step(x, x + 4));
            if (has_below) add(x, x + width);
            for (int c = 0; c < colors && alpha[x] <= 0; ++c) lit = lit || std::abs(rows[c][x]) > 0.01F;
        }
    }
};

}  // namespace

HiddenColor find_hidden_color(const Image& image) {
    Steps steps;
    for (int y = 0; y < image.height; y += static_cast<int>(int64_t{image.width} * image.height >> 17) | 1) {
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
    // However faint, a grain of its own is content too: it is nowhere flat, and unlike noise it drifts with distance.
    const bool grained = steps.hidden.zeros * 2 < steps.hidden.count && steps.far_hidden.mean() > 1.2 * hidden;
    return !flat && (continuous || alike || grained) ? HiddenColor::content : HiddenColor::filler;
}

}  // namespace texup
