#pragma once

#include <memory>
#include <optional>

#include "api/texup/types.hpp"
#include "image/filter.hpp"
#include "stages/stages.hpp"
#include "texture/hints.hpp"
#include "texture/named_model.hpp"
#include "texture/sizing.hpp"
#include "texture/statistics.hpp"

namespace texup {

constexpr auto names(Kind) { return std::array{"color", "normal", "data", "pixel"}; }

constexpr auto names(AlphaUse) { return std::array{"coverage", "data"}; }

class Gpu;

// What the user asks for. Whatever is empty is chosen from the texture.
struct Settings {
    Sizing sizing;
    std::optional<Filter> filter;  // in place of the network
    std::shared_ptr<const NamedModel> model;
    std::shared_ptr<Gpu> gpu;  // runs the network, if set
    std::optional<Kind> kind;
    std::optional<Edge> edge_x, edge_y;
    std::optional<AlphaUse> alpha;
    std::optional<Key> key;                  // a colour that stands for transparent
    std::optional<Compression> compression;  // in place of what the file says
    std::optional<float> anchor;
    bool patches_only = false;  // as in a sampler
};

// How one texture is upscaled.
struct Treatment {
    Size size;  // of the result
    Kind kind = Kind::color;
    Edges edges;
    std::optional<Edges> alpha_edges;  // if it is data, which need not tile as the colour does
    AlphaUse alpha = AlphaUse::data;
    std::optional<Key> key;
    bool spreads = true;  // visible colour under what is hidden
    Compression compression;
    float anchor = 0;                         // its strength
    std::shared_ptr<const NamedModel> model;  // if empty, `filter` does the work
    std::shared_ptr<Gpu> gpu;
    Filter filter = Filter::nearest;
    bool hdr = false;
    std::optional<NormalLength> normal_length;
    Green green = Green::up;
    std::vector<Range> ranges;  // that each channel stays in; empty for a classic filter
    std::vector<int> labels;
    std::string non_finite;            // describes such texels, if there are any
    std::vector<std::string> reasons;  // each choice, and why

    std::string method() const { return model ? model->name() : names(filter)[static_cast<int>(filter)]; }
};

Kind find_kind(const Image& image, const Hints& hints);

Treatment choose_treatment(const Image& image, const Hints& hints, const Settings& settings, Size size);

std::string describe(Edges edges);

}  // namespace texup
