#include "texture/treatment.hpp"
#include <fmt/ranges.h>
#include "base/names.hpp"
#include "texture/layouts.hpp"

namespace texup {
namespace {

void check_cells(Size source, Size cell, Size result) {
    if (source.width % cell.width != 0 || source.height % cell.height != 0)
        fail("{}×{} is not a whole number of cells of {}×{}", source.width, source.height, cell.width, cell.height);
    if (result.width % (source.width / cell.width) != 0 || result.height % (source.height / cell.height) != 0)
        fail("at {}×{}, its cells would not be whole texels; choose another size", result.width, result.height);
}

std::optional<NormalLength> length_to_keep(const NormalStatistics& normals, bool lossy) {
    // A few texels may be padding. A length that 8-bit rounding cannot tell from 1 is 1, and a short one is no
    // normal's.
    constexpr float nearly_all = 0.95F, rounding = 0.012F, shortest = 0.2F;
    const bool one_length = normals.tight >= nearly_all || (lossy && normals.close >= nearly_all);
    if (normals.grey || normals.blue_empty || !one_length || normals.length < shortest) return std::nullopt;
    return NormalLength{std::abs(normals.length - 1) < rounding ? 1 : normals.length, normals.scale, normals.offset,
                        normals.constant};
}

// A picture's finest highlights and a surface's steepest slopes were averaged away, and may come back past the source's
// extremes. An end that many texels rest on is a true limit, as both ends of data are.
Range range_to_keep(const ChannelFacts& channel, bool is_data, bool hdr) {
    const Range own = channel.range;
    if (hdr) return {std::min(own.low, 0.0F), std::numeric_limits<float>::max()};
    if (is_data || own.low < 0 || own.high > 1) return own;
    return {channel.rests_low ? own.low : 0, channel.rests_high ? own.high : 1};
}

void keep_facts(const Image& image, const Hints& hints, const Facts& facts, const NormalStatistics& normals,
                Treatment& treatment) {
    const auto say = [&](const std::string& text) { treatment.reasons.push_back(text); };
    treatment.hdr = treatment.kind == Kind::color &&
                    std::ranges::any_of(std::span(facts.channels).first(image.colors),
                                        [](const ChannelFacts& channel) { return channel.range.high > 1; });
    // The facts are of stored values, and such colour is divided by its alpha before any stage sees it.
    const bool is_divided = image.has_alpha && image.premultiplied && treatment.alpha == AlphaUse::coverage &&
                            facts.channels[image.alpha()].range.low < 1;
    for (int c = 0; c < image.channels; ++c) {
        ChannelFacts channel = facts.channels[c];
        const bool is_data = c >= image.colors || treatment.kind == Kind::data;
        const bool stated = hints.no_data && c < image.colors;
        if (stated && channel.no_data)
            channel.range.include(channel.no_data == hints.no_data ? channel.range.low : *channel.no_data);
        if (stated) channel.no_data = hints.no_data;
        // Under coverage, a faint alpha beside 0 is no hole.
        const bool has_holes = stated || (channel.no_data && is_data && image.depth != Depth::u8 &&
                                          !(image.has_alpha && c == image.alpha()));
        if (channel.no_data && !has_holes) channel.range.include(*channel.no_data);
        if (is_divided && c < image.colors) {
            channel.range.include(0);
            channel.range.include(1);
        }
        treatment.ranges.push_back(range_to_keep(channel, is_data, treatment.hdr && c < image.colors));
        if (has_holes) {
            treatment.holes.resize(image.channels);
            treatment.holes[c] = {channel.no_data, channel.range.low};
            say(fmt::format("no data {}: channel {} has nothing near it", *channel.no_data, c));
        }
        const bool in_sum = facts.sum && c < facts.sum->channels;
        if (is_data && channel.codes.size() > 1 && !in_sum && !(is_divided && c < image.colors)) {
            treatment.coded.push_back(c);
            say(fmt::format("codes: channel {} holds only {} values", c, channel.codes.size()));
        }
    }
    if (hints.use.cutoff && image.has_alpha && !image.premultiplied && !facts.channels[image.alpha()].is_constant()) {
        treatment.cutoff = hints.use.cutoff;
        treatment.ranges[image.alpha()] = {0, 1};
        say(fmt::format("cutoff {:.2f}: as much passes the material's test as before", *hints.use.cutoff));
    }
    if (treatment.kind == Kind::data && image.depth != Depth::u8)
        treatment.rounding = image.depth == Depth::u16 ? 1.0F / 65535 : 0;
    if (treatment.kind == Kind::normal) {
        treatment.normal_length = length_to_keep(normals, hints.lossy);
        if (treatment.normal_length)
            say(fmt::format("length {:.2f}: the source's vectors all have it", treatment.normal_length->length));
        if (image.colors == 3) treatment.green = green_direction(image);
    } else if (facts.sum && !treatment.hdr && !is_divided) {
        treatment.sum = facts.sum;
        say(fmt::format("sum {:.2f}: the first {} channels always have it", facts.sum->total, facts.sum->channels));
    }
    if (!treatment.key && treatment.kind == Kind::color && !hints.lossy &&
        (!image.has_alpha || facts.channels[image.alpha()].is_constant())) {
        treatment.key = find_key(image);
        if (!treatment.key) return;
        say(fmt::format("key {:02x}: a vivid ground with a hard rim", fmt::join(*treatment.key, "")));
        treatment.doubts.emplace_back("its ground colour is taken to stand for transparent");
    }
}

// Up to this step of JPEG's quantiser, which is libjpeg's at quality 92, `best` finds too little to clean.
constexpr float fine_jpeg = jpeg_step(92);

void choose_model(const Image& image, const Hints& hints, const Settings& settings, Treatment& treatment) {
    treatment.gpu = settings.gpu;
    treatment.compression = settings.compression.value_or(hints.compression);
    const bool coarse = treatment.compression.blocks || treatment.compression.jpeg > fine_jpeg;
    const bool above_2x = treatment.size.width > 2 * image.width || treatment.size.height > 2 * image.height;
    const bool is_color = treatment.kind == Kind::color;
    std::pair<std::string, std::string> choice{"sharp", "clean colour, up to 2x"};
    const bool is_ours = settings.model && !settings.model->onnx();
    if (is_ours) {
        choice = {settings.model->name(), "as asked"};
    } else if (treatment.hdr) {
        choice = {"faithful", "HDR light must keep its energy"};
    } else if (!settings.patches_only && (is_color ? coarse || above_2x : coarse)) {
        choice = {"best", coarse ? "it cleans what compression left" : "above 2x"};
    } else if (!is_color) {
        choice = {"faithful", "added grain would become bumps and sparkle"};
    }
    treatment.model = is_ours ? settings.model : named_model(choice.first);
    treatment.anchor = settings.anchor.value_or(treatment.model->is_deep() ? 1 : 0);
    if (!treatment.onnx) treatment.reasons.push_back(fmt::format("model {}: {}", choice.first, choice.second));
}

// Such models are made for pictures with values up to 1.
void choose_onnx(const Image& image, const Settings& settings, Treatment& treatment) {
    if (!settings.model || !settings.model->onnx()) return;
    const bool suits = treatment.kind == Kind::color && !treatment.hdr;
    if (!suits && !settings.model_for_all) {
        treatment.reasons.push_back(
            fmt::format("not model {}: it is for colour, unless a section names it", settings.model->name()));
        return;
    }
    treatment.onnx = settings.model;
    treatment.onnx_channels = settings.model_for_all ? image.channels : image.colors;
    treatment.onnx_anchor = settings.anchor.value_or(1);
    if (suits && treatment.onnx_anchor == 0) std::fill_n(treatment.ranges.begin(), image.colors, Range{0, 1});
    treatment.reasons.push_back(fmt::format("model {}: as asked", settings.model->name()));
}

}  // namespace

Kind find_kind(const Image& image, const Hints& hints) {
    return judge(image, hints, {}, gather_facts(image, hints), normal_statistics(image)).kind();
}

Treatment choose_treatment(const Image& image, const Hints& hints, const Settings& settings, Size size) {
    const std::optional<Size> cells = settings.cells ? settings.cells : hints.cells;
    if (cells) check_cells(image.size(), *cells, size);
    const Facts facts = gather_facts(image, hints);
    const NormalStatistics normals = normal_statistics(image);
    const Judgement judgement = judge(image, hints, settings, facts, normals);
    const bool copies = judgement.verdict == Verdict::copy && !settings.keeps_size;
    Treatment treatment;
    treatment.size = copies ? image.size() : size;
    treatment.cells = cells;
    treatment.kind = judgement.kind();
    treatment.edges = judgement.edges;
    treatment.alpha_edges = judgement.alpha_edges;
    if (!settings.edge_x && !settings.edge_y && !cells) treatment.borders = hints.kinship.borders;
    treatment.alpha = judgement.alpha;
    treatment.key = settings.key;
    treatment.labels = hints.labels;
    treatment.reasons = judgement.reasons;
    treatment.doubts = judgement.doubts;
    if (treatment.borders) treatment.reasons.push_back("borders: from " + hints.kinship.relatives);
    treatment.is_picture = judgement.verdict < Verdict::repeat;
    if (!treatment.is_picture)
        treatment.notes.push_back(fmt::format("{}, which is no picture, so it is {}; --kind overrides that",
                                              judgement.why, copies ? "not enlarged" : "repeated"));
    if (!facts.non_finite.empty()) {
        treatment.notes.push_back(facts.non_finite + "; such texels do not spread");
        treatment.holes.resize(image.channels);
    }
    // A model of scale 1 repairs a picture at its own size.
    const bool repairs = treatment.is_picture && !settings.filter && settings.model && settings.model->onnx() &&
                         settings.model->onnx()->traits().scale == 1 &&
                         (treatment.kind == Kind::color || settings.model_for_all);
    if ((treatment.size == image.size() && !repairs) || (treatment.kind == Kind::pixel && !settings.filter)) {
        treatment.reasons.emplace_back("filter nearest: it adds no values");
        return treatment;
    }
    treatment.spreads = true;
    if (settings.filter) {
        treatment.filter = *settings.filter;
        treatment.reasons.push_back(fmt::format("filter {}: as asked", treatment.method()));
        return treatment;
    }
    keep_facts(image, hints, facts, normals, treatment);
    choose_onnx(image, settings, treatment);
    choose_model(image, hints, settings, treatment);
    return treatment;
}

std::string describe(Edges edges) { return name_of(edges.x) + (edges.x == edges.y ? "" : "," + name_of(edges.y)); }

}  // namespace texup
