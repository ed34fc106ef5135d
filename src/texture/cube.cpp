#include "texture/cube.hpp"
#include <cstring>
#include <numeric>

namespace texup {
namespace {

using Vector = std::array<int, 3>;

struct Frame {
    Vector out, right, down;

    Vector along(int side) const { return side < 2 ? down : right; }
    Vector towards(int side) const {
        const Vector& axis = side < 2 ? right : down;
        return side % 2 == 1 ? axis : Vector{-axis[0], -axis[1], -axis[2]};
    }
};

constexpr std::array<Frame, 6> frames{{{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
                                       {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
                                       {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
                                       {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
                                       {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},
                                       {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}}}};

// The lines of a face from one side inwards, as rows.
Image lines_inside(const Image& face, int side, bool reversed) {
    constexpr int deepest = 48;  // past any halo that matters
    const int size = face.width;
    Image lines(face.resized(size, std::min(size, deepest)));
    const size_t bytes = face.texel_bytes();
    for (int depth = 0; depth < lines.height; ++depth) {
        for (int i = 0; i < size; ++i) {
            const int along = reversed ? size - 1 - i : i, across = side % 2 == 1 ? size - 1 - depth : depth;
            std::memcpy(lines.row(depth) + i * bytes,
                        face.row(side < 2 ? along : across) + (side < 2 ? across : along) * bytes, bytes);
        }
    }
    return lines;
}

double step_between(const Image& a, int a_row, const Image& b, int b_row) {
    const Planes first = load(a, {0, a_row, a.width, 1}), second = load(b, {0, b_row, b.width, 1});
    double sum = 0;
    for (size_t c = 0; c < first.size(); ++c) {
        for (int x = 0; x < a.width; ++x) sum += std::abs(first[c][x] - second[c][x]);
    }
    return sum / a.width / a.channels;
}

}  // namespace

Borders cube_borders(const std::array<const Image*, 6>& faces, int face) {
    const Frame& own = frames[face];
    Borders borders;
    for (int side = 0; side < 4; ++side) {
        const auto* const other = std::ranges::find(frames, own.towards(side), &Frame::out);
        int its_side = 0;
        while (other->towards(its_side) != own.out) ++its_side;
        borders[side] =
            lines_inside(*faces[other - frames.begin()], its_side, other->along(its_side) != own.along(side));
    }
    return borders;
}

std::vector<Borders> matched_borders(std::span<const Image* const> faces) {
    struct Side {
        size_t face;
        Image lines;
    };
    std::vector<Side> sides;  // each forwards, and then reversed
    for (size_t i = 0; i < 8 * faces.size(); ++i)
        sides.push_back({i / 8, lines_inside(*faces[i / 8], static_cast<int>(i / 2 % 4), i % 2 == 1)});
    std::vector<Borders> all(faces.size());
    for (size_t i = 0; i < sides.size(); i += 2) {
        const Side& own = sides[i];
        const Side& best = *std::ranges::min_element(sides, {}, [&](const Side& other) {
            return other.face == own.face ? HUGE_VAL : step_between(own.lines, 0, other.lines, 0);
        });
        // As for a texture that tiles, a seam may be a little rougher than the lines beside it.
        const double beside =
            std::max(step_between(own.lines, 0, own.lines, 1), step_between(best.lines, 0, best.lines, 1));
        if (step_between(own.lines, 0, best.lines, 0) <= 2.2 * beside + 1.0 / 255)
            all[own.face][i / 2 % 4] = best.lines;
    }
    return all;
}

Planes load_face(const Image& face, const Borders& borders, Rect rect, Edges edges) {
    const int size = face.width;
    Image texels(face.resized(rect.width, rect.height));
    const size_t bytes = face.texel_bytes();
    for (int y = rect.y; y < rect.y + rect.height; ++y) {
        for (int x = rect.x; x < rect.x + rect.width; ++x) {
            // Only three faces meet at a corner, so there the farther side counts, and the other is clamped.
            const std::array out{-1 - x, x - size, -1 - y, y - size};
            const auto side = std::ranges::max_element(out) - out.begin();
            const Image& border = borders[side];
            const uint8_t* texel = out[side] < 0 || border.height == 0
                                       ? face.row(address(y, size, edges.y)) + address(x, size, edges.x) * bytes
                                       : border.row(std::min(out[side], border.height - 1)) +
                                             std::clamp(side < 2 ? y : x, 0, size - 1) * bytes;
            std::memcpy(texels.row(y - rect.y) + (x - rect.x) * bytes, texel, bytes);
        }
    }
    return load(texels, texels.whole());
}

}  // namespace texup
