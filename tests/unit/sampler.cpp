#include "catch.hpp"

#include "api/texup/texup.hpp"
#include "base/context.hpp"
#include "base/parallel.hpp"
#include "image/image.hpp"
#include "image/srgb.hpp"
#include "oracle.hpp"

using namespace texup;

namespace {

Image noise_image(int width, int height, int channels, Depth depth, Random& random) {
    Image image(Layout{width, height, channels, depth});
    store(oracle::noise(width, height, channels, random), image, 0, 0);
    return image;
}

TextureView view_of(const Image& image) {
    return {image.row(0), image.width, image.height, image.channels, image.depth};
}

}  // namespace

TEST_CASE("a sampler's texel is the offline one, from any thread and in any order") {
    Random random(6);
    Context context;
    context.threads = 4;
    const ContextScope scope(context);
    for (int trial = 0; trial < 12; ++trial) {
        const Image image = noise_image(1 + random.below(40), 1 + random.below(40), 1 + trial % 4,
                                        static_cast<Depth>(trial / 3), random);
        Options options;
        options.scale = 2 << trial % 3;
        options.cache = trial != 3;
        options.kind = Kind::color;
        options.model = trial % 2 == 0 ? "sharp" : "faithful";
        Image offline(image.resized(image.width * options.scale, image.height * options.scale));
        upscale(view_of(image), offline.row(0), options);
        const Planes expected = load(offline, offline.whole());
        const Sampler sampler(view_of(image), options);
        std::array<int, 4> wrong{};
        parallel_for(4, [&](int thread) {
            Random own(trial, thread);
            for (int i = 0; i < 400; ++i) {
                const int x = own.below(offline.width), y = own.below(offline.height);
                const Color color = sampler.texel(x, y);
                wrong[thread] += color[0] != expected[0].at(x, y) ||
                                 color[3] != (image.channels % 2 == 0 ? expected.back().at(x, y) : 1);
            }
        });
        CAPTURE(trial);
        CHECK(wrong == std::array<int, 4>{});
    }
}

TEST_CASE("samples are bilinear between texels, and blend into the mips without a pop") {
    Random random(7);
    const Image image = noise_image(32, 32, 3, Depth::u8, random);
    Options options;
    options.edge_x = Edge::wrap;
    options.edge_y = Edge::clamp;
    options.cache = GENERATE(true, false);
    const Sampler sampler(view_of(image), options);
    for (int trial = 0; trial < 300; ++trial) {
        const int x = random.below(200) - 70, y = random.below(80) - 8;
        const float right = random.between(0, 1), down = random.between(0, 1);
        const auto row = [&](int v) { return std::lerp(sampler.texel(x, v)[1], sampler.texel(x + 1, v)[1], right); };
        CHECK(sampler.sample((static_cast<float>(x) + 0.5F + right) / 64,
                             (static_cast<float>(y) + 0.5F + down) / 64)[1] ==
              Approx(std::lerp(row(y), row(y + 1), down)).margin(1e-4));
    }

    const float u = 10.5F / 32, v = 20.5F / 32, stored = load(image, {10, 20, 1, 1})[0][0];
    CHECK(sampler.sample(u, v, 1.0F / 32)[0] == stored);
    CHECK(sampler.sample(u, v, 0, Detail::stored)[0] == stored);
    CHECK(sampler.sample(u, v, 100)[0] == Approx(0.5).margin(0.03));
    float largest_jump = 0;
    for (int step = -900; step < 100; ++step) {
        const auto at = [&](int i) { return sampler.sample(0.31F, 0.64F, std::exp2(static_cast<float>(i) / 100))[0]; };
        largest_jump = std::max(largest_jump, std::abs(at(step + 1) - at(step)));
    }
    CHECK(largest_jump < 0.005F);
    CHECK(std::isfinite(sampler.sample(NAN, 1e30F, NAN)[0]));
}

TEST_CASE("an sRGB sampler gives linear light, and bad requests throw") {
    Random random(8);
    const Image image = noise_image(8, 8, 4, Depth::u8, random);
    Options options;
    const Color stored = Sampler(view_of(image), options).texel(5, 6);
    options.srgb = true;
    CHECK(Sampler(view_of(image), options).texel(5, 6) ==
          Color{srgb_to_linear(stored[0]), srgb_to_linear(stored[1]), srgb_to_linear(stored[2]), stored[3]});
    options.scale = 3;
    CHECK_THROWS_AS(Sampler(view_of(image), options), std::runtime_error);
    CHECK_THROWS_AS(Sampler(TextureView{}), std::runtime_error);
}
