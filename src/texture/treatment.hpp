#pragma once

#include <memory>
#include <optional>

#include "api/texup/types.hpp"
#include "image/filter.hpp"
#include "network/model.hpp"
#include "texture/hints.hpp"
#include "texture/statistics.hpp"

namespace texup {

constexpr auto names(Kind) { return std::array{"color", "normal", "data", "pixel"}; }

constexpr auto names(AlphaUse) { return std::array{"coverage", "data"}; }

class Gpu;

using Key = std::array<uint8_t, 3>;

struct NamedModel {
    std::string name;
    Model model;
    std::string hash;  // of its shape and weights
};

// What the user asks for. Whatever is empty is chosen from the texture.
struct Settings {
    int scale = 2;
    std::optional<Filter> filter;  // in place of the network
    std::shared_ptr<const NamedModel> model;
    std::shared_ptr<Gpu> gpu;  // runs the network, if set
    std::optional<Kind> kind;
    std::optional<Edge> edge_x, edge_y;
    std::optional<AlphaUse> alpha;
    std::optional<Key> key;  // a colour that stands for transparent
};

// Vectors that all have one length, and must keep it.
struct NormalLength {
    float length, scale, offset;
    std::array<bool, 3> constant;
};

// How one texture is upscaled.
struct Treatment {
    int scale = 2;
    Kind kind = Kind::color;
    Edges edges;
    std::optional<Edges> alpha_edges;  // if it is data, which need not tile as the colour does
    AlphaUse alpha = AlphaUse::data;
    std::optional<Key> key;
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

    std::string method() const { return model ? model->name : names(filter)[static_cast<int>(filter)]; }
};

Kind find_kind(const Image& image, const Hints& hints);

Treatment choose_treatment(const Image& image, const Hints& hints, const Settings& settings);

// See load_model(). A shipped model is parsed once.
std::shared_ptr<const NamedModel> named_model(const std::string& name_or_path);

// Changes with any model that choose_treatment() may pick.
std::string default_models_hash();

std::string describe(Edges edges);

}  // namespace texup
