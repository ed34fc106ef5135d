#include "texture/treatment.hpp"

#include "base/file.hpp"
#include "base/names.hpp"
#include "texture/alpha.hpp"
#include "texture/naming.hpp"
#include "texture/pixel_art.hpp"
#include "texture/tiling.hpp"

namespace texup {
namespace {

template <class T>
struct Choice {
    T value;
    std::string reason;
};

constexpr const char* asked = "as asked";

// What is known before any choice is made.
struct Evidence {
    const Image& image;
    const Hints& hints;
    NamedRole named;
    NormalStatistics normals;
    std::vector<Range> ranges;
    Range color_range;
};

Evidence gather(const Image& image, const Hints& hints) {
    Evidence evidence{image,
                      hints,
                      role_in_name(hints.name),
                      normal_statistics(image),
                      is_float(image.depth) ? channel_ranges(image) : std::vector<Range>(image.channels, {0, 1}),
                      {}};
    for (const Range& range : std::span(evidence.ranges).first(image.colors)) {
        evidence.color_range.include(range.low);
        evidence.color_range.include(range.high);
    }
    const NormalStatistics& normals = evidence.normals;
    NamedRole& named = evidence.named;
    if (named.weak && !(named.role == Role::normal ? normals.centred() : normals.grey)) named = {};
    if (named.role == Role::normal && normals.grey) named.role = Role::height;
    return evidence;
}

Choice<Kind> choose_kind(const Evidence& evidence) {
    const Role role = evidence.named.role;
    const std::string by_name = fmt::format("the name ends in '{}'", evidence.named.word);
    if (evidence.hints.swizzled) return {Kind::data, "the file's channels are swizzled"};
    if (evidence.hints.rebuilt_z) return {Kind::normal, "the file holds two channels of normals"};
    if (role == Role::labels) return {Kind::pixel, by_name};
    const bool normal = role == Role::normal || (role == Role::unknown && evidence.normals.looks_like_normals());
    // Block compression leaves few colours in any small texture.
    const FlatColors flat =
        evidence.hints.lossy || role == Role::height ? FlatColors::no : find_flat_colors(evidence.image);
    if (flat == FlatColors::sprite || (flat == FlatColors::areas && !normal && role != Role::data)) {
        return {Kind::pixel, "a few colours meet in hard edges"};
    }
    if (normal) return {Kind::normal, role == Role::normal ? by_name : "the colours are unit vectors"};
    if (role != Role::unknown) return {role == Role::color ? Kind::color : Kind::data, by_name};
    // Wide-gamut light dips a little below zero.
    if (evidence.color_range.low < -0.05F * std::abs(evidence.color_range.high))
        return {Kind::data, "the values are signed"};
    if (evidence.image.colors == 1 && evidence.image.depth == Depth::u16)
        return {Kind::data, "16-bit grey is mostly height"};
    return {Kind::color, "nothing says otherwise"};
}

Choice<Edge> choose_edge(const Evidence& evidence, Axis axis, int first_channel, int channels) {
    if (!udim_suffix(Path(evidence.hints.name).stem().string()).empty()) return {Edge::mirror, "a UDIM tile"};
    if (tiles_along(evidence.image, axis, first_channel, channels)) return {Edge::wrap, "the borders match"};
    return {Edge::mirror, "the borders differ"};
}

Choice<AlphaUse> choose_alpha(const Evidence& evidence, Kind kind) {
    if (evidence.hints.swizzled || evidence.hints.alpha_is_data) return {AlphaUse::data, "the file says so"};
    const HiddenColor hidden = find_hidden_color(evidence.image);
    if (hidden == HiddenColor::content) return {AlphaUse::data, "the colour under alpha 0 is real content"};
    // A packed map may well be flat where its fourth channel is 0.
    const bool packed = kind == Kind::normal || (kind == Kind::data && evidence.named.role != Role::unknown);
    const bool cut_out_normals = kind == Kind::normal && hidden == HiddenColor::blank;
    if (packed && !cut_out_normals) return {AlphaUse::data, fmt::format("a {} map", name_of(kind))};
    return {AlphaUse::coverage,
            hidden == HiddenColor::none ? "nothing says otherwise" : "the colour under alpha 0 is filler"};
}

Choice<std::string> choose_model(const Treatment& treatment) {
    if (treatment.hdr) return {"faithful", "HDR light must keep its energy"};
    if (treatment.kind != Kind::color) return {"faithful", "added grain would become bumps and sparkle"};
    return {"sharp", "the default"};
}

std::optional<NormalLength> length_to_keep(const Evidence& evidence) {
    const NormalStatistics& normals = evidence.normals;
    const bool one_length = normals.tight >= 0.95F || (evidence.hints.lossy && normals.close >= 0.95F);
    if (normals.grey || normals.blue_empty || !one_length || normals.length < 0.2F) return std::nullopt;
    return NormalLength{std::abs(normals.length - 1) < 0.012F ? 1 : normals.length, normals.scale, normals.offset,
                        normals.constant};
}

std::vector<Range> ranges_to_keep(const Evidence& evidence, const Treatment& treatment) {
    std::vector<Range> ranges = evidence.ranges;
    for (int c = 0; c < std::ssize(ranges); ++c) {
        Range& range = ranges[c];
        if (c < evidence.image.colors && treatment.hdr) {
            range = {std::min(range.low, 0.0F), std::numeric_limits<float>::max()};
        } else if (range.low >= 0 && range.high <= 1) {
            range = {0, 1};
        }
    }
    return ranges;
}

}  // namespace

Kind find_kind(const Image& image, const Hints& hints) { return choose_kind(gather(image, hints)).value; }

Treatment choose_treatment(const Image& image, const Hints& hints, const Settings& settings, Size size) {
    const Evidence evidence = gather(image, hints);
    Treatment treatment;
    const auto decide = [&]<Named T>(std::string_view what, const std::optional<T>& wish, auto choose) {
        const Choice<T> choice = wish ? Choice<T>{*wish, asked} : choose();
        treatment.reasons.push_back(fmt::format("{} {}: {}", what, name_of(choice.value), choice.reason));
        return choice.value;
    };
    treatment.size = size;
    treatment.spreads = size != image.size();
    treatment.compression = settings.compression.value_or(hints.compression);
    treatment.key = settings.key;
    treatment.gpu = settings.gpu;
    treatment.non_finite = describe_non_finite(image);
    treatment.kind = decide("kind", settings.kind, [&] { return choose_kind(evidence); });
    if (image.has_alpha)
        treatment.alpha = decide("alpha", settings.alpha, [&] { return choose_alpha(evidence, treatment.kind); });
    const auto decide_edges = [&](const std::string& what, int first_channel, int channels) {
        return Edges{decide(what + " x", settings.edge_x,
                            [&] { return choose_edge(evidence, Axis::x, first_channel, channels); }),
                     decide(what + " y", settings.edge_y,
                            [&] { return choose_edge(evidence, Axis::y, first_channel, channels); })};
    };
    const bool coverage = treatment.alpha == AlphaUse::coverage;
    treatment.edges = decide_edges("edge", 0, image.colors + coverage);
    if (image.has_alpha && !coverage) treatment.alpha_edges = decide_edges("alpha's edge", image.alpha(), 1);
    treatment.labels = hints.labels;
    if (size == image.size()) {
        treatment.reasons.emplace_back("filter nearest: the size stays");
        return treatment;
    }
    if (settings.filter || treatment.kind == Kind::pixel) {
        treatment.filter = settings.filter.value_or(Filter::nearest);
        treatment.reasons.push_back(
            fmt::format("filter {}: {}", treatment.method(), settings.filter ? asked : "it adds no colours"));
        return treatment;
    }
    treatment.hdr = treatment.kind == Kind::color && evidence.color_range.high > 1;
    if (treatment.kind == Kind::normal) treatment.normal_length = length_to_keep(evidence);
    if (treatment.normal_length)
        treatment.reasons.push_back(
            fmt::format("length {:.2f}: the source's vectors all have it", treatment.normal_length->length));
    if (treatment.kind == Kind::normal && image.colors == 3) treatment.green = green_direction(image);
    treatment.ranges = ranges_to_keep(evidence, treatment);
    const Choice<std::string> model =
        settings.model ? Choice<std::string>{settings.model->name(), asked} : choose_model(treatment);
    treatment.model = settings.model ? settings.model : named_model(model.value);
    treatment.reasons.push_back(fmt::format("model {}: {}", model.value, model.reason));
    return treatment;
}

std::string describe(Edges edges) { return name_of(edges.x) + (edges.x == edges.y ? "" : "," + name_of(edges.y)); }

}  // namespace texup
