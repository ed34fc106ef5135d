#pragma once

#include "image/compression.hpp"
#include "image/filter.hpp"
#include "stages/stages.hpp"
#include "texture/named_model.hpp"
#include "texture/sizing.hpp"

namespace texup {

constexpr auto names(Kind) { return std::array{"color", "normal", "data", "pixel"}; }

constexpr auto names(AlphaUse) { return std::array{"coverage", "data"}; }

class Gpu;

// What the user asks for. Whatever is empty is chosen from the texture.
struct Settings {
    Sizing sizing;
    std::optional<Filter> filter;  // in place of the network
    std::shared_ptr<const NamedModel> model;
    bool model_for_all = false;  // an ONNX model takes alpha, normals and data too
    bool on_gpu = false;
    std::shared_ptr<Gpu> gpu;  // runs our own networks, if set
    std::optional<Kind> kind;
    std::optional<Edge> edge_x, edge_y;
    std::optional<AlphaUse> alpha;
    std::optional<Key> key;                  // a colour that stands for transparent
    std::optional<Compression> compression;  // in place of what the file says
    std::optional<float> anchor;
    std::optional<Size> cells;  // that are each enlarged alone
    bool keeps_size = false;    // that is asked for, even for what must not be enlarged
    bool patches_only = false;  // as in a sampler
};

}  // namespace texup
