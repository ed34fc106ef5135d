// Each stage alone, on values whose answer is known.
#include "catch.hpp"

#include "network/hints.hpp"
#include "network/shape.hpp"
#include "stages/stages.hpp"

using namespace texup;

namespace {

// A picture of 3×3 texels, with a plane of nine values, or of one repeated, for each channel.
Tile source_of(const std::vector<std::vector<float>>& channels) {
    Tile tile{{0, 0, 3, 3}, {3, 3}, {}};
    for (const std::vector<float>& values : channels) {
        Plane& plane = tile.planes.emplace_back(3, 3);
        for (size_t i = 0; i < 9; ++i) plane[i] = values[i % values.size()];
    }
    return tile;
}

// What the stage makes of the texels that replace the middle one, if the enlarger gave these.
Planes finished(const Stage& stage, const Tile& source, const std::vector<std::vector<float>>& made, int scale = 2) {
    Tile result{Rect{1, 1, 1, 1}.scaled(scale), {3 * scale, 3 * scale}, {}};
    for (const std::vector<float>& values : made) {
        Plane& plane = result.planes.emplace_back(scale, scale);
        for (size_t i = 0; i < plane.size(); ++i) plane[i] = values[i % values.size()];
    }
    stage.after(source, result);
    return result.planes;
}

std::vector<float> values_of(const Plane& plane) { return {plane.values().begin(), plane.values().end()}; }

}  // namespace

TEST_CASE("a code comes from the four texels round its own place") {
    const Planes codes = finished(keep_codes({0}), source_of({{1, 2, 3, 4, 5, 6, 7, 8, 9}}), {{0}});
    CHECK(values_of(codes[0]) == std::vector<float>{1, 2, 4, 5});
}

TEST_CASE("alpha that rings below zero leaves no negative light") {
    const Layout grey{3, 3, 2, Depth::f32, 1, true, true};
    const Planes planes = finished(spread_color(grey, grey, true, false, true), {}, {{0.8F}, {-0.1F, 0.5F}});
    CHECK(values_of(planes[0]) == std::vector{0.0F, 0.4F, 0.0F, 0.4F});
    CHECK(planes[1][0] == 0);
}

TEST_CASE("alpha either side of a half lands either side of the cutoff, once rounded") {
    for (const float cutoff : {0.1F, 0.3F, 0.5F, 0.9F}) {
        const Plane alpha = finished(keep_cutoff(0, cutoff), {}, {{0.4999F, 0.5001F}})[0];
        CHECK(std::round(255 * alpha[0]) / 255 < cutoff);
        CHECK(std::round(255 * alpha[1]) / 255 >= cutoff);
    }
}

TEST_CASE("a hole is filled from its neighbours, so that the network sees no pit") {
    Tile source = source_of({{7, 7, 7, 7, -9999, 7, 7, 7, 7}});
    keep_holes({{-9999.0F, 0}}).before(source);
    CHECK(values_of(source.planes[0]) == std::vector<float>(9, 7));
}

TEST_CASE("a solid texel that comes out in the key colour is moved off it") {
    const Planes planes = finished(keep_key({255, 0, 255}, 3), {}, {{1}, {0}, {1}, {1, 0}});
    CHECK(std::round(255 * planes[0][0]) == 254);
    CHECK(planes[0][1] == 1);
}

TEST_CASE("keeping a normal's length leaves a constant channel alone") {
    const Planes planes =
        finished(keep_length({1, 1, 0, {false, false, true}}), source_of({{0.6F}, {0}, {0.8F}}), {{0.3F}, {0}, {0.8F}});
    CHECK(planes[0][0] > 0.33F);
    CHECK(planes[2][0] == 0.8F);
}

TEST_CASE("light gets no dark ring, and keeps its energy") {
    const Plane light = finished(keep_light(1, Depth::f32, false), source_of({{1, 2, 100}}), {{0.1F, 1.9F}})[0];
    CHECK(light[0] >= 1);
    CHECK((light[0] + light[1]) / 2 == Approx(2));
}

TEST_CASE("a speck on the plain tone beside an edge is levelled, and a real mark is not") {
    const auto middle = [](float speck) {
        return finished(drop_ripples(), source_of({{0, 0, 1}}), {{0, 0, 0, 0, speck, 0, 0, 0, 0}}, 3)[0].at(1, 1);
    };
    CHECK(middle(0.05F) == 0);
    CHECK(middle(0.5F) == 0.5F);
}

TEST_CASE("the hints start each block at its corner, on both axes") {
    const Planes hints = hint_planes({.blocks = true, .x = 1, .y = 2}, false, {0, 0, 6, 6}, {6, 6}, {});
    CHECK(hints[hint::blocks + 1].at(1, 0) == -1);
    CHECK(hints[hint::blocks + 1].at(4, 0) == 1);
    CHECK(hints[hint::blocks + 2].at(0, 2) == -1);
    CHECK(hints[hint::blocks + 2].at(0, 5) == 1);
}
