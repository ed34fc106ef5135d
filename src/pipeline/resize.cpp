#include "pipeline/resize.hpp"
#include <algorithm>
#include <memory>
#include "image/resample.hpp"

namespace texup {
namespace {

Rect aligned(Rect rect, int step) {
    const int x = rect.x - address(rect.x, step, Edge::wrap), y = rect.y - address(rect.y, step, Edge::wrap);
    const auto steps_over = [step](int length) { return (length + step - 1) / step * step; };
    return {x, y, steps_over(rect.x + rect.width - x), steps_over(rect.y + rect.height - y)};
}

Planes in_threes(const Enlarger& enlarger, const Tile& source, int colors) {
    const auto enlarged = [&](size_t r, size_t g, size_t b) {
        return enlarger.enlarge({source.rect, source.whole, {source.planes[r], source.planes[g], source.planes[b]}});
    };
    Planes result = colors == 3 ? enlarged(0, 1, 2) : Planes{};
    for (size_t c = result.size(); c < source.planes.size(); ++c) {
        Planes rgb = enlarged(c, c, c);
        // As differences, so that three equal values give that value exactly.
        for (size_t i = 0; i < rgb[0].size(); ++i) rgb[0][i] += ((rgb[1][i] - rgb[0][i]) + (rgb[2][i] - rgb[0][i])) / 3;
        result.push_back(std::move(rgb[0]));
    }
    return result;
}

struct Staged {
    Stage stage;
    Resize inner;

    // The part of the result that the stage works on, to make `wanted` of it.
    Rect worked(Rect wanted) const {
        const int scale = inner.to.width / inner.from.width;
        const bool is_whole = inner.to == Size{inner.from.width * scale, inner.from.height * scale};
        if (!stage.after) return wanted;
        if (is_whole) return under(wanted, inner.to, inner.from).grown(stage.overlap).scaled(scale);
        return wanted.grown(stage.overlap * (std::max(scale, inner.to.height / inner.from.height) + 1));
    }

    Rect needs(Rect wanted) const {
        const Rect part = worked(wanted);
        return hull(inner.needs(part).grown(stage.margin), under(part, inner.to, inner.from).grown(stage.context));
    }

    Tile make(Tile source, Rect wanted) const {
        const Rect part = worked(wanted);
        Tile original;
        if (stage.after) {
            const Rect seen = under(part, inner.to, inner.from).grown(stage.context);
            original = {seen, source.whole, cropped(source.planes, seen.moved(-source.rect.x, -source.rect.y))};
        }
        if (stage.before) {
            const Rect kept = inner.needs(part);
            source.keep(kept.grown(stage.margin));
            stage.before(source);
            source.keep(kept);
        }
        Tile result = inner.make(std::move(source), part);
        if (stage.after) stage.after(original, result);
        result.keep(wanted);
        return result;
    }
};

Resize with_stage(Stage stage, Resize inner) {
    const auto staged = std::make_shared<const Staged>(Staged{std::move(stage), std::move(inner)});
    return {staged->inner.from, staged->inner.to, [staged](Rect wanted) { return staged->needs(wanted); },
            [staged](Tile source, Rect wanted) { return staged->make(std::move(source), wanted); },
            staged->inner.least_tile};
}

}  // namespace

Resize by_enlarger(const Enlarger& enlarger, Size from, int colors) {
    const Size to{from.width * enlarger.scale, from.height * enlarger.scale};
    const auto cells = [=, step = enlarger.alignment](Rect wanted) { return aligned(under(wanted, to, from), step); };
    return {from, to, [=, halo = enlarger.halo](Rect wanted) { return cells(wanted).grown(halo); },
            [=](Tile source, Rect wanted) {
                source.keep(cells(wanted).grown(enlarger.halo));
                Tile result{cells(wanted).scaled(enlarger.scale), to,
                            enlarger.channels == 0 ? enlarger.enlarge(source) : in_threes(enlarger, source, colors)};
                result.keep(wanted);
                return result;
            },
            enlarger.least_tile};
}

Resize by_filter(Filter filter, Size from, Size to) {
    const auto taps = [=](Rect rect) {
        return std::pair(Taps(filter, from.width, to.width, rect.x, rect.width),
                         Taps(filter, from.height, to.height, rect.y, rect.height));
    };
    const auto needs = [=](Rect wanted) {
        const auto around = [&](int x, int y) { return std::apply(footprint, taps({x, y, 1, 1})); };
        return hull(around(wanted.x, wanted.y), around(wanted.x + wanted.width - 1, wanted.y + wanted.height - 1));
    };
    return {from, to, needs, [=](Tile source, Rect wanted) {
                const auto [across, down] = taps(wanted);
                for (Plane& plane : source.planes) plane = resampled(plane, source.rect, across, down);
                return Tile{wanted, to, std::move(source.planes)};
            }};
}

Resize by_repetition(Size from, Size to) {
    return {from, to, [=](Rect wanted) { return under(wanted, to, from); },
            [=](const Tile& source, Rect wanted) {
                Tile result{wanted, to, {}};
                for (const Plane& plane : source.planes) result.planes.push_back(repeated(plane, source, result));
                return result;
            }};
}

Resize with_stages(std::vector<Stage> stages, Resize inner) {
    for (; !stages.empty(); stages.pop_back()) inner = with_stage(std::move(stages.back()), std::move(inner));
    return inner;
}

Resize one_after_another(Resize first, Resize second) {
    const auto both = std::make_shared<const std::pair<Resize, Resize>>(std::move(first), std::move(second));
    return {both->first.from, both->second.to,
            [both](Rect wanted) { return both->first.needs(both->second.needs(wanted)); },
            [both](Tile source, Rect wanted) {
                return both->second.make(both->first.make(std::move(source), both->second.needs(wanted)), wanted);
            },
            both->first.least_tile};
}

Resize side_by_side(Resize first, int planes, Resize rest) {
    const auto both = std::make_shared<const std::pair<Resize, Resize>>(std::move(first), std::move(rest));
    return {both->first.from, both->first.to,
            [both](Rect wanted) { return hull(both->first.needs(wanted), both->second.needs(wanted)); },
            [both, planes](Tile source, Rect wanted) {
                Tile others{source.rect, source.whole, {}};
                std::move(source.planes.begin() + planes, source.planes.end(), std::back_inserter(others.planes));
                source.planes.resize(planes);
                Tile result = both->first.make(std::move(source), wanted);
                if (others.planes.empty()) return result;
                std::ranges::move(both->second.make(std::move(others), wanted).planes,
                                  std::back_inserter(result.planes));
                return result;
            },
            both->first.least_tile};
}

}  // namespace texup
