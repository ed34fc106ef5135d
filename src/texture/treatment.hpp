#pragma once

#include "texture/evidence.hpp"

namespace texup {

// How one texture is upscaled.
struct Treatment {
    Size size;  // of the result
    std::optional<Size> cells;
    Kind kind = Kind::color;
    Edges edges;
    std::optional<Edges> alpha_edges;
    std::shared_ptr<const Borders> borders;
    AlphaUse alpha = AlphaUse::data;
    bool spreads = false;  // visible colour under what is hidden

    std::shared_ptr<const NamedModel> model;  // if empty, `filter` does the work
    std::shared_ptr<const NamedModel> onnx;   // in its place for the first `onnx_channels`
    int onnx_channels = 0;
    std::shared_ptr<Gpu> gpu;
    Filter filter = Filter::nearest;
    Compression compression;
    float anchor = 0, onnx_anchor = 0;  // its strength
    bool hdr = false;
    Green green = Green::up;

    // What is true of the source, and is to stay so.
    std::optional<Key> key;
    std::optional<NormalLength> normal_length;
    std::optional<ConstantSum> sum;
    std::optional<float> rounding;  // of data that is to stay smooth
    std::optional<float> cutoff;    // that alpha is tested against
    std::vector<Range> ranges;
    std::vector<Holes> holes;
    std::vector<int> labels, coded;

    bool is_picture = true;
    std::vector<std::string> reasons;  // each choice, and why
    std::vector<std::string> doubts;   // those of them that are guesses, and would show if wrong
    std::vector<std::string> notes;    // what the user should hear of without asking

    std::string method() const {
        return onnx ? onnx->name() : model ? model->name() : names(filter)[static_cast<int>(filter)];
    }
};

Kind find_kind(const Image& image, const Hints& hints);

// `size` is the one that is asked for.
Treatment choose_treatment(const Image& image, const Hints& hints, const Settings& settings, Size size);

std::string describe(Edges edges);

}  // namespace texup
