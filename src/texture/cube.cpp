#include "texture/cube.hpp"

#include <cstring>
#include <numeric>

namespace texup {
namespace {

using Vector = std::array<int, 3>;

struct Frame {
    Vector out, right, down;
};

constexpr std::array<Frame, 6> frames{{{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
                                       {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
                                       {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
                                       {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
                                       {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},
                                       {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}}}};

int dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0); }

// Folds the plane of `face` round the cube's edge. Positions are in half texels from the cube's centre.
const uint8_t* texel_at(const std::array<const Image*, 6>& faces, int face, int x, int y) {
    const int size = faces[0]->width;
    int u = 2 * x + 1 - size, v = 2 * y + 1 - size;
    // Only three faces meet at a corner, so there the nearer edge is clamped.
    int& lesser = std::abs(u) < std::abs(v) ? u : v;
    lesser = std::clamp(lesser, 1 - size, size - 1);
    const int beyond = std::clamp(std::max(std::abs(u), std::abs(v)) - size, 0, 2 * size - 1);
    Vector position;
    for (int i = 0; i < 3; ++i) {
        const Frame& frame = frames[face];
        position[i] = frame.out[i] * (size - beyond) + frame.right[i] * std::clamp(u, -size, size) +
                      frame.down[i] * std::clamp(v, -size, size);
    }
    const auto* const frame =
        std::ranges::max_element(frames, {}, [&](const Frame& other) { return dot(other.out, position); });
    const Image& image = *faces[frame - frames.begin()];
    return image.row((dot(frame->down, position) + size) / 2) +
           (dot(frame->right, position) + size) / 2 * image.texel_bytes();
}

}  // namespace

Planes load_face(const std::array<const Image*, 6>& faces, int face, Rect rect) {
    const Image& own = *faces[face];
    Image texels(own.resized(rect.width, rect.height));
    const size_t bytes = own.texel_bytes();
    for (int y = rect.y; y < rect.y + rect.height; ++y) {
        for (int x = rect.x; x < rect.x + rect.width; ++x) {
            const bool inside = std::min(x, y) >= 0 && std::max(x, y) < own.width;
            std::memcpy(texels.row(y - rect.y) + (x - rect.x) * bytes,
                        inside ? own.row(y) + x * bytes : texel_at(faces, face, x, y), bytes);
        }
    }
    return load(texels, texels.whole());
}

}  // namespace texup
