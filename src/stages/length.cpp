#include "stages/stages.hpp"

namespace texup {
namespace {

Plane lengths_of(const NormalLength& normal, const Planes& planes) {
    const float scale = normal.scale, offset = normal.offset;
    Plane lengths(planes[0].width(), planes[0].height());
    for (size_t i = 0; i < lengths.size(); ++i) {
        const float x = planes[0][i] * scale + offset, y = planes[1][i] * scale + offset,
                    z = planes[2][i] * scale + offset;
        lengths[i] = std::sqrt(x * x + y * y + z * z);
    }
    return lengths;
}

}  // namespace

void set_length(const NormalLength& normal, Planes& vectors, const Plane* lengths) {
    constexpr float about = 0.2F, too_short_to_turn = 1e-3F;
    Plane gains = lengths_of(normal, vectors);
    const float length = normal.length, zero = -normal.offset / normal.scale;
    for (size_t i = 0; i < gains.size(); ++i) {
        const bool has_it = !lengths || std::abs((*lengths)[i] - length) < about;
        gains[i] = has_it && gains[i] > too_short_to_turn ? length / gains[i] : 1;
    }
    for (size_t c = 0; c < 3; ++c) {
        if (normal.constant[c]) continue;
        for (size_t i = 0; i < gains.size(); ++i) vectors[c][i] = zero + (vectors[c][i] - zero) * gains[i];
    }
}

Stage keep_length(NormalLength normal) {
    return {.after = [normal](const Tile& source, Tile& result) {
        const Plane own = repeated(lengths_of(normal, source.planes), source, result);
        set_length(normal, result.planes, &own);
    }};
}

}  // namespace texup
