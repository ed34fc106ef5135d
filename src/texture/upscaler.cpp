#include "texture/upscaler.hpp"

#include "gpu/gpu.hpp"
#include "network/forward.hpp"
#include "texture/alpha.hpp"
#include "texture/repair.hpp"

namespace texup {
namespace {

Plane inverted(Plane plane) {
    for (float& value : plane.values()) value = 1 - value;
    return plane;
}

// Moves `plane` towards `other` by `share`.
void mix(Plane& plane, const Plane& other, float share) {
    for (size_t i = 0; i < plane.size(); ++i) plane[i] += share * (other[i] - plane[i]);
}

// Copies each source value that `wanted` picks over all the texels that replace it.
template <class Wanted>
void copy_blocks(const Plane& source, Plane& result, Wanted wanted) {
    const int scale = result.width() / source.width();
    for (int y = 0; y < result.height(); ++y) {
        for (int x = 0; x < result.width(); ++x) {
            if (const float value = source.at(x / scale, y / scale); wanted(value)) result.at(x, y) = value;
        }
    }
}

}  // namespace

Upscaler::Upscaler(const Image& source, Treatment treatment, const Layout& target, int border)
    : source_(source),
      treatment_(std::move(treatment)),
      layout_(source.resized((source.width - 2 * border) * treatment_.scale,
                             (source.height - 2 * border) * treatment_.scale)),
      border_(border) {
    layout_.depth = target.depth;
    layout_.premultiplied = target.premultiplied;
}

// Finite, straight colour with nothing hidden to bleed in. A key's coverage follows the channels.
Planes Upscaler::prepared(Rect rect) const {
    const int bled = has_coverage() || treatment_.key ? bleed_reach : 0, mended = treatment_.non_finite.empty() ? 0 : 1;
    Planes planes = load(source_, rect.grown(bled + mended), treatment_.edges);
    if (treatment_.alpha_edges)
        planes[source_.alpha()] = load(source_, rect.grown(bled + mended), *treatment_.alpha_edges)[source_.alpha()];
    if (mended) std::ranges::transform(planes, planes.begin(), without_non_finite);
    if (!bled) return planes;
    if (treatment_.key) planes.push_back(key_coverage(std::span(planes).first(source_.colors), *treatment_.key));
    const std::span colors = std::span(planes).first(source_.colors);
    Plane coverage = has_coverage() ? planes[source_.alpha()] : planes.back();
    if (has_coverage() && source_.premultiplied) {
        for (Plane& plane : colors) {
            for (size_t i = 0; i < plane.size(); ++i) plane[i] /= coverage[i] > 1e-12F ? coverage[i] : 1;
        }
    }
    for (size_t i = 0; treatment_.key && i < coverage.size(); ++i) coverage[i] *= planes.back()[i];
    bleed(colors, coverage);
    return trimmed(std::move(planes), bled);
}

Planes Upscaler::doubled(const Planes& planes, bool again) const {
    const Model& model = treatment_.model->model;
    const int lit = treatment_.hdr ? source_.colors : 0;
    // The models know OpenGL's normals. DirectX's are turned into those and back, so both give one result.
    const bool flips = treatment_.green == Green::down;
    Planes changed = lit > 0 || flips ? planes : Planes{};
    for (int c = 0; c < lit; ++c) compress_light(changed[c]);
    if (flips) changed[1] = inverted(std::move(changed[1]));
    const Planes& input = changed.empty() ? planes : changed;
    const auto network = [&](const Planes& source, int colors) {
        return treatment_.gpu ? treatment_.gpu->enlarge(source, colors, model) : enlarge(source, colors, {}, model);
    };
    Planes result = network(input, source_.colors);
    // Where the convention is unclear, the mean of both readings treats them alike.
    if (treatment_.green == Green::unknown && channels(model.shape) == 1) {
        mix(result[1], inverted(std::move(network({inverted(input[1])}, 1)[0])), 0.5F);
    }
    // The network expects the blur of a reduction, and its own output has less. Full strength would sharpen twice.
    for (size_t c = 0; again && c < result.size(); ++c) {
        mix(result[c], enlarge(trimmed(input[c], halo(model.shape) - 1), Filter::bilinear, 2), 0.35F);
    }
    if (flips) result[1] = inverted(std::move(result[1]));
    for (int c = 0; c < lit; ++c) {
        expand_light(result[c], layout_.depth);
        keep_energy(planes[c], result[c]);
    }
    return result;
}

Planes Upscaler::enlarged(Rect rect) const {
    const int scale = treatment_.scale;
    if (!treatment_.model) {
        Planes planes = prepared(rect.grown(halo(treatment_.filter)));
        for (Plane& plane : planes) plane = enlarge(plane, treatment_.filter, scale);
        return planes;
    }
    // Each pass eats a halo, and doubles what is left of the margin.
    const int eaten = halo(treatment_.model->model.shape);
    int margin = eaten;
    for (int size = 2; size < scale; size *= 2) margin = eaten + (margin + 1) / 2;
    Planes planes = prepared(rect.grown(margin));
    for (int size = 1; size < scale; size *= 2) {
        planes = doubled(planes, size > 1);
        margin = 2 * (margin - eaten);
    }
    return trimmed(std::move(planes), margin);
}

void Upscaler::repair(Rect rect, Planes& planes) const {
    const bool needs_source = treatment_.normal_length || !treatment_.labels.empty() || !treatment_.non_finite.empty();
    const Planes original = needs_source ? load(source_, rect, treatment_.edges) : Planes{};
    const std::span colors = std::span(planes).first(source_.colors);
    const auto keep_range = [&](size_t c) {
        if (c >= treatment_.ranges.size()) return;
        const Range range = treatment_.ranges[c];
        for (float& value : planes[c].values()) value = range.clamp(value);
    };
    for (size_t c = 0; c < planes.size(); ++c) keep_range(c);
    if (treatment_.normal_length) keep_length(*treatment_.normal_length, original, planes);
    if (has_coverage() && layout_.premultiplied) {
        Plane& alpha = planes[source_.alpha()];
        for (float& value : alpha.values()) value = std::max(value, 0.0F);
        for (Plane& plane : colors) {
            for (size_t i = 0; i < plane.size(); ++i) plane[i] *= alpha[i];
        }
    }
    if (treatment_.key) {
        apply_key(colors, planes.back(), *treatment_.key);
        planes.pop_back();
    }
    for (const int c : treatment_.labels) copy_blocks(original[c], planes[c], [](float) { return true; });
    for (size_t c = 0; c < planes.size() && !treatment_.non_finite.empty(); ++c) {
        copy_blocks(original[c], planes[c], [](float value) { return !std::isfinite(value); });
    }
}

Planes Upscaler::tile(Rect rect) const {
    rect.x += border_;
    rect.y += border_;
    Planes planes = enlarged(rect);
    repair(rect, planes);
    return planes;
}

RowSource Upscaler::rows() const {
    return {layout_, [self = *this](int first, int count) {
                // Of the result. With a band's rows, a tile stays in the CPU's L2, or is enough to fill a GPU.
                const int tile_width = self.treatment_.gpu ? 16384 : 512;
                const int scale = self.treatment_.scale;
                Image band(self.layout_.resized(self.layout_.width, count));
                for (int x = 0; x < band.width; x += tile_width) {
                    store(self.tile(
                              {x / scale, first / scale, std::min(tile_width, band.width - x) / scale, count / scale}),
                          band, x, 0);
                }
                return band;
            }};
}

}  // namespace texup
