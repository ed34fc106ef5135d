#pragma once

#include "texture/facts.hpp"
#include "texture/settings.hpp"
#include "texture/statistics.hpp"

namespace texup {

// What a texture is taken for. The last two are no pictures, and must not be mixed, or not even enlarged.
enum class Verdict { color, normal, data, pixel, repeat, copy };
constexpr auto names(Verdict) { return std::array{"color", "normal", "data", "pixel", "pixel", "pixel"}; }

// What one table of evidence decides.
struct Judgement {
    Verdict verdict = Verdict::color;
    std::string why;  // of the verdict
    AlphaUse alpha = AlphaUse::data;
    Edges edges;
    std::optional<Edges> alpha_edges;  // if it is data, which need not tile as the colour does
    std::vector<std::string> reasons;  // the rows that counted, and those of the name that they outranked
    std::vector<std::string> doubts;

    Kind kind() const { return std::min(static_cast<Kind>(verdict), Kind::pixel); }
};

Judgement judge(const Image& image, const Hints& hints, const Settings& settings, const Facts& facts,
                const NormalStatistics& normals);

}  // namespace texup
