#include "texture/use.hpp"

#include <fmt/core.h>

namespace texup {

void Use::add(const Use& other) {
    if (other.says.empty()) return;
    if (says.empty()) {
        *this = other;
        return;
    }
    if (says.find(other.says) == std::string::npos) says += " and " + other.says;
    // Each kind assumes less of the values than the one before, but colour must not be given a normal's length.
    if (kind && other.kind && kind != other.kind) kind = std::max({*kind, *other.kind, Kind::data});
    if (!kind) kind = other.kind;
    is_blended = is_blended && other.is_blended;
    // A test is kept only where no other use looks at alpha.
    if (cutoff != other.cutoff)
        cutoff = other.alpha == AlphaUse::data ? cutoff : alpha == AlphaUse::data ? other.cutoff : std::nullopt;
    if (alpha != other.alpha) alpha = AlphaUse::data;
    if (edge_x != other.edge_x) edge_x = Edge::mirror;
    if (edge_y != other.edge_y) edge_y = Edge::mirror;
    is_strip = is_strip || other.is_strip;
    is_fixed = is_fixed || other.is_fixed;
}

std::string Use::fingerprint() const {
    const auto number = [](const auto& choice) { return choice ? static_cast<int>(*choice) : -1; };
    return fmt::format("{} {} {} {} {} {} {} {}", number(kind), is_blended, number(alpha), cutoff.value_or(-1),
                       number(edge_x), number(edge_y), is_strip, is_fixed);
}

}  // namespace texup
