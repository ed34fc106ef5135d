// Upscales a buffer, then gets the same texel from a sampler, which keeps only the small texture.
#include <cmath>
#include <cstdio>
#include <texup/texup.hpp>
#include <vector>

int main() try {
    constexpr int side = 64;
    std::vector<unsigned char> rings(side * side), enlarged(4 * rings.size());
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x)
            rings[y * side + x] = static_cast<unsigned char>(128 + 100 * std::sin(std::hypot(x, y)));
    }
    const texup::TextureView view{rings.data(), side, side, 1};
    texup::upscale(view, enlarged.data());

    const texup::Sampler sampler(view);
    const long offline = enlarged[50 * sampler.width() + 70], on_demand = std::lround(255 * sampler.texel(70, 50)[0]);
    std::printf("texel (70, 50): %ld offline, %ld on demand\n", offline, on_demand);
    std::printf("the middle: %.3f from near, %.3f from afar\n", sampler.sample(0.5F, 0.5F)[0],
                sampler.sample(0.5F, 0.5F, 0.25F)[0]);
    return offline == on_demand ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
