#include "texture/evidence.hpp"
#include "base/file.hpp"
#include "base/names.hpp"
#include "texture/alpha.hpp"
#include "texture/layouts.hpp"
#include "texture/naming.hpp"
#include "texture/pixel_art.hpp"
#include "texture/tiling.hpp"

namespace texup {
namespace {

template <class T>
struct Row {
    T verdict;
    std::string says;
    std::function<bool()> holds;
};

// The first that holds decides. So the user comes first, then the model that uses it, the file, the pixels and the
// name, and last what harms least if it is wrong.
template <class T>
using Rows = std::vector<Row<T>>;

constexpr const char *asked = "as asked", *by_default = "nothing says otherwise";

// A tangent-space map's mean Z is above this, even on rough ground.
constexpr float least_outward = 0.2F;

// What compression leaves of a channel that was constant.
constexpr float filler_range = 0.04F;

bool always() { return true; }

class Evidence {
public:
    Evidence(const Image& image, const Hints& hints, const Settings& settings, const Facts& facts,
             const NormalStatistics& normals)
        : image_(image),
          hints_(hints),
          settings_(settings),
          facts_(facts),
          normals_(normals),
          named_(role_in_name(hints.use.kind ? "" : hints.name)),
          hidden_(image.has_alpha ? find_hidden_color(image) : HiddenColor::none) {}

    Rows<Verdict> kinds() const {
        using enum Verdict;
        const auto named = [this](Role role) { return named_.role == role; };
        // A filter is a reference, and shows what it does to anything. A model is asked for pictures.
        const bool guards = !settings_.filter, guesses = !settings_.model;
        const Use& use = hints_.use;
        const auto used_as = [&use](Kind kind) { return use.kind == kind; };
        // clang-format off
        return {
            {static_cast<Verdict>(settings_.kind.value_or(Kind::color)), asked, [this] { return settings_.kind.has_value(); }},
            {copy, use.says, [&use] { return use.is_fixed; }},
            {pixel, use.says, [=] { return used_as(Kind::pixel); }},
            {data, use.says, [=, this] { return used_as(Kind::data) || (used_as(Kind::normal) && normals_.grey); }},
            {normal, use.says, [=] { return used_as(Kind::normal); }},
            // Low-poly models take each face's colour from one texel, whatever their sampler.
            {color, use.says, [=, this] { return used_as(Kind::color) && !(guesses && (is_palette() || (!hints_.use.is_blended && (is_pixel_art() || is_small_cut_out())))); }},
            {pixel, use.says + ", in a few flat colours", [=] { return used_as(Kind::color); }},
            {data, "the file's channels are swizzled", [this] { return hints_.swizzled; }},
            {data, "the file names a value for no data", [this] { return hints_.no_data.has_value(); }},
            {normal, "the file holds two channels of normals", [this] { return hints_.rebuilt_z; }},
            {copy, "a colour table (LUT)", [=, this] { return guards && is_color_table(image_); }},
            {copy, "a nine-patch", [=, this] { return guards && stem().ends_with(".9") && has_nine_patch_border(image_); }},
            {repeat, "one number split over its channels", [=, this] { return guards && is_split_over_bytes(image_); }},
            {pixel, "each channel holds a few codes", [=, this] { return guesses && is_all_codes(); }},
            {data, "its four channels are weights with one sum", [this] { return has_weight_in_alpha(); }},
            {data, "its green and alpha are a normal's Y and X", [this] { return is_dxt5nm(); }},
            {pixel, "a few colours meet in hard edges", [=, this] { return guesses && is_pixel_art(); }},
            {normal, "the colours are unit vectors", [=, this] { return !named(Role::color) && !is_named_data() && normals_.looks_like_normals(); }},
            {pixel, "a small sprite with a hard outline", [=, this] { return guesses && is_small_cut_out(); }},
            {pixel, "its few texels are unrelated, as swatches are", [=, this] { return guesses && is_palette(); }},
            {pixel, by_name(), [=, this] { return guesses && named(Role::labels) && is_mostly_flat(image_); }},
            {normal, by_name(), [=, this] { return named(Role::normal) && could_be_normals(); }},
            {data, by_name(), [this] { return is_named_data(); }},
            {color, by_name(), [=] { return named(Role::color); }},
            {data, "one channel holds codes, and another does not", [this] { return has_coded_channel(); }},
            {data, "a value far from the rest marks missing data", [this] { return has_far_no_data(); }},
            {data, "the values are signed", [this] { return is_signed(); }},
            {data, "16-bit grey is mostly height", [this] { return image_.colors == 1 && image_.depth == Depth::u16; }},
            {color, by_default, always}};
        // clang-format on
    }

    Rows<AlphaUse> alphas(Kind kind) const {
        using enum AlphaUse;
        // clang-format off
        return {
            {settings_.alpha.value_or(data), asked, [this] { return settings_.alpha.has_value(); }},
            {hints_.use.alpha.value_or(data), hints_.use.says, [this] { return hints_.use.alpha.has_value(); }},
            {data, "the file says so", [this] { return hints_.swizzled || hints_.alpha_is_data; }},
            {data, "it is one of the weights", [this] { return has_weight_in_alpha(); }},
            {data, "premultiplied colour is above it, as a glow's is", [this] { return facts_.color_above_alpha; }},
            {data, "the colour under alpha 0 is real content", [this] { return hidden_ == HiddenColor::content; }},
            {coverage, "the normals are cut out", [=, this] { return kind == Kind::normal && hidden_ == HiddenColor::blank; }},
            // A packed map may well be flat where its fourth channel is 0.
            {data, fmt::format("a {} map", name_of(kind)), [=, this] { return kind == Kind::normal || is_dxt5nm() || (kind == Kind::data && is_named_data()); }},
            {coverage, "the colour under alpha 0 is filler", [this] { return hidden_ != HiddenColor::none; }},
            {coverage, by_default, always}};
        // clang-format on
    }

    Rows<Edge> edges(Axis axis, int first_channel, int channels) const {
        const std::optional<Edge> wish = axis == Axis::x ? settings_.edge_x : settings_.edge_y;
        const std::optional<Edge> sampled = axis == Axis::x ? hints_.use.edge_x : hints_.use.edge_y;
        const std::optional<Edges> shared = first_channel == 0 ? hints_.kinship.edges : std::nullopt;
        const Edges theirs = shared.value_or(Edges{});
        // clang-format off
        return {
            {wish.value_or(Edge::mirror), asked, [=] { return wish.has_value(); }},
            {sampled.value_or(Edge::mirror), "the model's sampler", [=] { return sampled.has_value(); }},
            {Edge::mirror, "each cell stands alone", [this] { return settings_.cells || hints_.cells; }},
            {Edge::mirror, "a UDIM tile", [this] { return !udim_suffix(stem()).empty(); }},
            {axis == Axis::x ? theirs.x : theirs.y, "as for " + hints_.kinship.relatives, [=] { return shared.has_value(); }},
            {Edge::wrap, "the borders match", [=, this] { return tiles_along(image_, axis, first_channel, channels); }},
            {Edge::mirror, "the borders differ", always}};
        // clang-format on
    }

    // Empty if the name says nothing, or the same.
    std::string outranked_name(const Row<Verdict>& winner) const {
        const Verdict meant = named_.role == Role::color    ? Verdict::color
                              : named_.role == Role::normal ? Verdict::normal
                              : named_.role == Role::labels ? Verdict::pixel
                                                            : Verdict::data;
        if (named_.role == Role::unknown || meant == winner.verdict || winner.says == by_name()) return "";
        return fmt::format("not {}, though {}: {}", name_of(meant), by_name(),
                           settings_.kind ? asked : "the pixels disagree");
    }

    // Where the pixels alone have decided against ordinary colour, or against the name.
    std::vector<std::string> doubts(const Judgement& judgement, const std::string& outranked) const {
        std::vector<std::string> all;
        const bool is_told = settings_.kind || hints_.use.kind || hints_.swizzled || hints_.rebuilt_z;
        if (!is_told && (named_.role == Role::unknown ? judgement.verdict != Verdict::color : !outranked.empty()))
            all.push_back(
                fmt::format("it is taken for {} by its pixels alone; --kind settles that", name_of(judgement.verdict)));
        if (!settings_.alpha && !hints_.use.alpha && hidden_ == HiddenColor::content &&
            judgement.verdict == Verdict::color)
            all.emplace_back("its alpha is taken for data, and may be a cut-out; --alpha settles that");
        return all;
    }

private:
    std::string stem() const { return Path(hints_.name).stem().string(); }
    std::string by_name() const { return fmt::format("the name ends in '{}'", named_.word); }
    std::span<const ChannelFacts> colors() const { return std::span(facts_.channels).first(image_.colors); }
    bool is_palette() const { return !hints_.lossy && is_swatches(image_); }
    bool has_weight_in_alpha() const { return facts_.sum && facts_.sum->channels == 4; }

    // Object-space normals, tangent-space ones, or two channels of those.
    bool could_be_normals() const {
        const bool outwards = normals_.mean[2] > least_outward || normals_.blue_empty || normals_.constant[2];
        // Saved through sRGB's curve, they are neither centred nor of unit length, but still nearly all blue.
        constexpr float nearly_all = 0.85F, encoded_middle = 0.6F, mostly_unit = 0.9F;
        const bool encoded = normals_.mean[2] > nearly_all &&
                             std::max(normals_.mean[0], normals_.mean[1]) < encoded_middle &&
                             hidden_ == HiddenColor::none;
        return (normals_.centred() && outwards) ||
               (!named_.weak && !normals_.grey && (normals_.roughly_unit > mostly_unit || encoded));
    }

    // A name's word for a kind of map counts only where the pixels could be one.
    bool is_named_data() const {
        const bool is_sprite = hidden_ == HiddenColor::blank || hidden_ == HiddenColor::filler;
        switch (named_.role) {
            case Role::normal: return !named_.weak && normals_.grey && !is_sprite;  // a bump map
            case Role::data:
            case Role::height: return normals_.grey || (!named_.weak && !is_shaded_in_color(image_));
            case Role::packed:
                return hidden_ != HiddenColor::blank && !is_shaded_in_color(image_) && !(is_sprite && normals_.grey);
            default: return false;
        }
    }

    bool is_pixel_art() const {
        // Block compression leaves few colours in any small texture, and terraces are part of a height.
        const FlatColors flat = hints_.lossy || (named_.role == Role::height && is_named_data())
                                    ? FlatColors::no
                                    : find_flat_colors(image_);
        return flat == FlatColors::sprite ||
               (flat == FlatColors::areas && !is_named_data() && !normals_.looks_like_normals() &&
                !(named_.role == Role::normal && could_be_normals()));
    }

    bool is_small_cut_out() const {
        constexpr int sprite_side = 32;
        return image_.has_alpha && !hints_.lossy && std::max(image_.width, image_.height) <= sprite_side &&
               facts_.channels[image_.alpha()].codes == std::vector{0.0F, 1.0F};
    }

    bool is_all_codes() const {
        return has_weight_in_alpha() && std::ranges::all_of(facts_.channels, [](const ChannelFacts& channel) {
                   return channel.is_constant() || channel.is_coded();
               });
    }

    bool has_coded_channel() const {
        return !hints_.lossy && std::ranges::any_of(colors(), &ChannelFacts::is_coded) &&
               std::ranges::any_of(colors(), [](const ChannelFacts& channel) { return channel.codes.empty(); }) &&
               !is_shaded_in_color(image_) && hidden_ != HiddenColor::blank && !find_key(image_);
    }

    bool has_far_no_data() const {
        constexpr float brighter_than_any_sun = 1e8F;
        return std::ranges::any_of(colors(), [](const ChannelFacts& channel) {
            return channel.no_data && (*channel.no_data < 0 || *channel.no_data > brighter_than_any_sun);
        });
    }

    // Wide-gamut light dips a little below zero.
    bool is_signed() const {
        Range all;
        for (const ChannelFacts& channel : colors())
            all = {std::min(all.low, channel.range.low), std::max(all.high, channel.range.high)};
        constexpr float deepest_dip = 0.05F;
        return all.low < -deepest_dip * std::abs(all.high);
    }

    // Red and blue are filled in, and the other two lie round the middle.
    bool is_dxt5nm() const {
        const auto is_filled = [&](size_t c) {
            return facts_.channels[c].range.high - facts_.channels[c].range.low < filler_range;
        };
        if (image_.channels != 4 || !is_filled(0) || !is_filled(2) || is_filled(1) || is_filled(3)) return false;
        constexpr float most_tilt = 0.2F;
        const Range alpha = facts_.channels[3].range;
        return std::abs(normals_.mean[1]) < most_tilt && alpha.low < 0.5F && alpha.high > 0.5F &&
               !facts_.channels[3].rests_low && !facts_.channels[3].rests_high;
    }

    const Image& image_;
    const Hints& hints_;
    const Settings& settings_;
    const Facts& facts_;
    const NormalStatistics& normals_;
    NamedRole named_;
    HiddenColor hidden_;
};

}  // namespace

Judgement judge(const Image& image, const Hints& hints, const Settings& settings, const Facts& facts,
                const NormalStatistics& normals) {
    const Evidence evidence(image, hints, settings, facts, normals);
    Judgement judgement;
    const auto decide = [&]<Named T>(const std::string& what, const Rows<T>& rows) {
        const auto winner = std::ranges::find_if(rows, [](const Row<T>& row) { return row.holds(); });
        judgement.reasons.push_back(fmt::format("{} {}: {}", what, name_of(winner->verdict), winner->says));
        return *winner;
    };
    const Row<Verdict> kind = decide("kind", evidence.kinds());
    judgement.verdict = kind.verdict;
    judgement.why = kind.says;
    const std::string outranked = evidence.outranked_name(kind);
    if (!outranked.empty()) judgement.reasons.push_back(outranked);
    judgement.doubts = evidence.doubts(judgement, outranked);
    if (image.has_alpha) judgement.alpha = decide("alpha", evidence.alphas(judgement.kind())).verdict;
    const auto edges = [&](const std::string& what, int first_channel, int channels) {
        return Edges{decide(what + " x", evidence.edges(Axis::x, first_channel, channels)).verdict,
                     decide(what + " y", evidence.edges(Axis::y, first_channel, channels)).verdict};
    };
    const bool coverage = judgement.alpha == AlphaUse::coverage;
    judgement.edges = edges("edge", 0, image.colors + coverage);
    if (image.has_alpha && !coverage) judgement.alpha_edges = edges("alpha's edge", image.alpha(), 1);
    return judgement;
}

}  // namespace texup
