#include "network/hints.hpp"
#include "network/shape.hpp"

namespace texup {
namespace {

// The models have seen no coarser JPEG.
constexpr float coarsest_known = jpeg_step(20);

float place_in_block(int index, int size, Edge edge, int corner, int block) {
    const int place = address((edge == Edge::wrap ? address(index, size, edge) : index) - corner, block, Edge::wrap);
    return 2 * static_cast<float>(place) / static_cast<float>(block - 1) - 1;
}

}  // namespace

Planes hint_planes(const Compression& compression, bool is_data, Rect rect, Size image, Edges edges) {
    Planes planes(hint::count, Plane(rect.width, rect.height));
    const auto describe = [&](int first, float strength, int block) {
        if (strength == 0) return;
        std::ranges::fill(planes[first].values(), strength);
        float* across = planes[first + 1].row(0);
        for (int x = 0; x < rect.width; ++x)
            across[x] = strength * place_in_block(rect.x + x, image.width, edges.x, compression.x, block);
        for (int y = 0; y < rect.height; ++y) {
            if (y > 0) std::copy_n(across, rect.width, planes[first + 1].row(y));
            std::fill_n(planes[first + 2].row(y), rect.width,
                        strength * place_in_block(rect.y + y, image.height, edges.y, compression.y, block));
        }
    };
    const float coarseness = std::min(compression.jpeg, coarsest_known) / 1000;
    describe(hint::jpeg, coarseness, 8);
    describe(hint::chroma, compression.halved_chroma ? coarseness + 0.01F : 0, 16);
    describe(hint::blocks, compression.blocks ? 1 : 0, 4);
    if (is_data) std::ranges::fill(planes[hint::data].values(), 1.0F);
    return planes;
}

}  // namespace texup
