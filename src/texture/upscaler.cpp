#include "texture/upscaler.hpp"
#include "onnx/onnx_enlarger.hpp"
#include "texture/enlargers.hpp"

namespace texup {
namespace {

// How far a compressed source's local means may move. Ours stays within 2 steps. Other models smooth more, and so would
// get more of a codec's blocks back.
constexpr float own_slack = 1.8F / 255, onnx_slack = 2.5F / 255;

Resize by_classic_filter(const Treatment& treatment, const Layout& source, Size to) {
    if (treatment.filter == Filter::nearest) return by_repetition(source.size(), to);
    const int scale = to.width / source.width;
    if (to != Size{source.width * scale, source.height * scale}) return by_filter(treatment.filter, source.size(), to);
    return by_enlarger(filter_enlarger(treatment.filter, scale), source.size(), source.colors);
}

// The fewest passes that reach the size. The smallest step goes first, so that the later ones have less to work on.
std::vector<const Model*> passes_for(const std::vector<Model>& models, Size from, Size to) {
    std::vector<const Model*> passes;
    for (int64_t scale = 1; from.width * scale < to.width || from.height * scale < to.height;) {
        const auto enough = std::ranges::find_if(models, [&](const Model& model) {
            return from.width * scale * model.shape.scale >= to.width &&
                   from.height * scale * model.shape.scale >= to.height;
        });
        passes.insert(passes.begin(), enough == models.end() ? &models.back() : &*enough);
        scale *= passes[0]->shape.scale;
    }
    return passes;
}

Resize one_pass(const Treatment& treatment, const Model& model, const Layout& source, Depth depth, bool is_first) {
    const bool deep = treatment.model->is_deep(), is_color = treatment.kind == Kind::color;
    const auto network = [&](int first_channel, int colors, const Compression& compression, bool is_data) {
        std::vector<Stage> stages;
        // Light is anchored by its own stage, outside the curve.
        if (treatment.anchor > 0 && !(treatment.hdr && first_channel == 0)) {
            stages.push_back(
                anchor(compression.any() ? own_slack : 0, treatment.anchor,
                       {treatment.ranges.begin() + std::min<ptrdiff_t>(first_channel, std::ssize(treatment.ranges)),
                        treatment.ranges.end()}));
        }
        if (deep) stages.push_back(drop_ripples());
        const Shortcuts shortcuts{depth == Depth::u8 ? Products::fast : Products::fp32,
                                  !is_data && colors == 3 && !treatment.hdr ? Channels::rgb : Channels::apart};
        return with_stages(stages, by_enlarger(network_enlarger(treatment, model, compression, is_data, shortcuts),
                                               source.size(), colors));
    };
    const Compression compression = is_first ? treatment.compression : Compression{};
    Resize inner = network(0, deep && !is_color ? 0 : source.colors, compression, !is_color);
    // Alpha and further channels are data, and the colour's codec says nothing of them.
    if (deep || treatment.anchor > 0) inner = side_by_side(inner, source.colors, network(source.colors, 0, {}, true));
    std::vector<Stage> stages;
    if (treatment.hdr) stages.push_back(keep_light(source.colors, depth, !deep));
    if (treatment.green == Green::down) stages.push_back(flip_green());
    if (!is_first && !deep) stages.push_back(soften());
    if (treatment.green == Green::unknown && channels(model.shape) == 1) stages.push_back(average_greens());
    return with_stages(stages, inner);
}

// Round a bright light, any filter but the box would leave a dark ring.
Resize ending_at(Size to, const Resize& passes, const Treatment& treatment) {
    if (passes.to == to) return passes;
    return one_after_another(passes, by_filter(treatment.hdr ? Filter::nearest : Filter::bicubic, passes.to, to));
}

// `is_first` is false for a picture that a model has cleaned already.
Resize by_own_model(const Treatment& treatment, const Layout& source, Size to, Depth depth, bool is_first = true) {
    std::optional<Resize> all;
    for (const Model* model : passes_for(treatment.model->models(), source.size(), to)) {
        const Resize pass =
            one_pass(treatment, *model, all ? source.resized(all->to) : source, depth, is_first && !all);
        all = all ? one_after_another(*all, pass) : pass;
    }
    return all ? ending_at(to, *all, treatment) : by_repetition(source.size(), to);
}

// It runs until the size is reached. After one of scale 1, our own model enlarges.
Resize by_onnx_model(const Treatment& treatment, const Layout& source, Size to, Depth depth) {
    const OnnxModel& model = *treatment.onnx->onnx();
    const int scale = model.traits().scale;
    const auto goes_on = [&](Edge edge) { return edge == Edge::wrap || treatment.borders; };
    const auto pass = [&](Size from, bool is_clean) {
        std::vector<Stage> stages;
        if (treatment.hdr) stages.push_back(keep_light(source.colors, depth, true));
        if (treatment.onnx_anchor > 0 && !treatment.hdr)
            stages.push_back(anchor(is_clean ? 0 : onnx_slack, treatment.onnx_anchor, treatment.ranges));
        const Enlarger enlarger = onnx_enlarger(model, goes_on(treatment.edges.x), goes_on(treatment.edges.y));
        return with_stages(stages, by_enlarger(enlarger, from, source.colors));
    };
    // At scale 1, an exact anchor would undo all that the model does.
    Resize all = pass(source.size(), scale > 1 && !treatment.compression.any());
    if (scale == 1) return one_after_another(all, by_own_model(treatment, source, to, depth, false));
    while (all.to.width < to.width || all.to.height < to.height) all = one_after_another(all, pass(all.to, true));
    return ending_at(to, all, treatment);
}

Resize by_model(const Treatment& treatment, const Layout& source, Size to, Depth depth) {
    if (!treatment.onnx) return by_own_model(treatment, source, to, depth);
    Treatment of_rest = treatment;
    of_rest.kind = Kind::data;
    of_rest.compression = {};
    of_rest.hdr = false;
    of_rest.green = Green::up;
    of_rest.ranges.erase(of_rest.ranges.begin(), of_rest.ranges.begin() + treatment.onnx_channels);
    Layout rest = source;
    rest.colors = 1;
    return side_by_side(by_onnx_model(treatment, source, to, depth), treatment.onnx_channels,
                        by_own_model(of_rest, rest, to, depth));
}

}  // namespace

std::vector<Stage> stages_of(const Treatment& treatment, const Layout& source, const Layout& target) {
    std::vector<Stage> stages;
    if (!treatment.labels.empty()) stages.push_back(repeat_labels(treatment.labels));
    if (!treatment.holes.empty()) stages.push_back(keep_holes(treatment.holes));
    if (treatment.key) stages.push_back(keep_key(*treatment.key, source.colors));
    // Only to convert or to repeat, premultiplied colour need not be divided and multiplied again.
    const bool by_alpha = source.has_alpha && treatment.alpha == AlphaUse::coverage &&
                          (treatment.spreads || source.premultiplied != target.premultiplied);
    if (by_alpha || treatment.key)
        stages.push_back(spread_color(source, target, by_alpha, treatment.key.has_value(), treatment.spreads));
    if (treatment.cutoff) stages.push_back(keep_cutoff(source.alpha(), *treatment.cutoff));
    if (!treatment.coded.empty()) stages.push_back(keep_codes(treatment.coded));
    if (treatment.sum) stages.push_back(keep_sum(*treatment.sum, treatment.ranges));
    if (treatment.normal_length) stages.push_back(keep_length(*treatment.normal_length));
    if (!treatment.ranges.empty()) stages.push_back(keep_ranges(treatment.ranges));
    if (treatment.rounding) stages.push_back(keep_smooth(*treatment.rounding));
    const bool may_tint = treatment.onnx ? treatment.onnx_anchor > 0
                                         : treatment.model && channels(treatment.model->models()[0].shape) == 3;
    if (may_tint && source.colors == 3) stages.push_back(keep_grey());
    return stages;
}

Pipeline upscaler(const Image& source, const Treatment& treatment, const Layout& target) {
    Layout layout = source.resized(treatment.size);
    layout.depth = target.depth;
    layout.premultiplied = target.premultiplied;
    const Layout cell = source.resized(treatment.cells.value_or(source.size()));
    const Size to{layout.width / (source.width / cell.width), layout.height / (source.height / cell.height)};
    Resize inner =
        treatment.model ? by_model(treatment, cell, to, target.depth) : by_classic_filter(treatment, cell, to);
    const auto read = [&source, edges = treatment.edges, alpha_edges = treatment.alpha_edges,
                       borders = treatment.borders](Rect within, Rect rect) {
        if (borders) return load_face(source, *borders, rect, edges);
        Planes planes = load(source, within, rect, edges);
        if (alpha_edges) planes[source.alpha()] = std::move(load(source, within, rect, *alpha_edges)[source.alpha()]);
        return planes;
    };
    return {read, with_stages(stages_of(treatment, source, target), std::move(inner)), layout};
}

}  // namespace texup
