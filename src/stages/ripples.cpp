#include "stages/stages.hpp"

namespace texup {
namespace {

// The share of the contrast round a texel within which a value counts as one of its two plain tones.
constexpr float plain_share = 0.12F;

void level_ripples(const Plane& source, Plane& result) {
    const int scale = result.width() / (source.width() - 2);
    const Plane made = result;
    for (int row = 0; row < source.height() - 2; ++row) {
        for (int column = 0; column < source.width() - 2; ++column) {
            const Range tones = range_around(source, column + 1, row + 1);
            const float reach = plain_share * (tones.high - tones.low);
            for (int y = std::max(row * scale, 1); y < std::min((row + 1) * scale, made.height() - 1); ++y) {
                const float *above = made.row(y - 1), *line = made.row(y), *below = made.row(y + 1);
                for (int x = std::max(column * scale, 1); x < std::min((column + 1) * scale, made.width() - 1); ++x) {
                    const float value = line[x];
                    const float peak =
                        value - std::min(std::max(line[x - 1], line[x + 1]), std::max(above[x], below[x]));
                    const float pit =
                        std::max(std::min(line[x - 1], line[x + 1]), std::min(above[x], below[x])) - value;
                    result.at(x, y) += std::max(0.0F, std::min(pit, reach - std::abs(value - tones.high))) -
                                       std::max(0.0F, std::min(peak, reach - std::abs(value - tones.low)));
                }
            }
        }
    }
}

}  // namespace

Stage drop_ripples() {
    const auto level = [](const Tile& source, Tile& result) {
        for (size_t c = 0; c < result.planes.size(); ++c) level_ripples(source.planes[c], result.planes[c]);
    };
    return {.after = level, .context = 1, .overlap = 1};
}

}  // namespace texup
