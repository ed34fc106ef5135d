#include "temporal/mend.hpp"

#include "temporal/resample.hpp"

namespace texup::temporal {
namespace {

// Past these, sums and squares would overflow.
constexpr float brightest = 1e15F, furthest = 1e20F, fastest = 1e5F;
constexpr int spark_life = 16;

bool is_sound(const Light& light) { return (light.abs() <= std::numeric_limits<float>::max()).all(); }

Light mean_of_sound(const Grid<Light>& color, int x, int y) {
    Light sum = Light::Zero();
    float count = 0;
    around(color, x, y, [&](const Light& light) {
        if (!is_sound(light)) return;
        sum += light.max(-brightest).min(brightest);
        ++count;
    });
    const float alpha = color(x, y)[3];
    return count > 0 ? Light(sum / count) : Light(0, 0, 0, std::isfinite(alpha) ? alpha : 1);
}

Geometry sound(Geometry geometry) {
    if (!(geometry.motion.abs().sum() < fastest)) {
        geometry.motion.setZero();
        geometry.reactive = 1;
    }
    geometry.depth = std::abs(geometry.depth) < furthest ? geometry.depth : furthest;
    geometry.reactive = geometry.reactive > 0 ? std::min(geometry.reactive, 1.0F) : 0;
    return geometry;
}

// A wire has two more samples within two pixels, at any slope. Returns the second brightest of those if this one is far
// above it.
const Light* outshone(const Grid<float>& peaks, const Grid<Light>& color, int x, int y) {
    const float limit = (peaks(x, y) - 0.3F) * (1.0F / 3);
    // Most samples are settled by the two beside them.
    if ((x > 0 && x + 1 < peaks.width ? std::min(peaks(x - 1, y), peaks(x + 1, y)) : 0) >= limit) return nullptr;
    std::array<std::pair<float, const Light*>, 2> top{{{-HUGE_VALF, nullptr}, {-HUGE_VALF, nullptr}}};
    for (int v = std::max(y - 2, 0); v <= std::min(y + 2, peaks.height - 1); ++v) {
        for (int u = std::max(x - 2, 0); u <= std::min(x + 2, peaks.width - 1); ++u) {
            if ((u == x && v == y) || peaks(u, v) <= top[1].first) continue;
            top[1] = {peaks(u, v), &color(u, v)};
            if (top[1].first > top[0].first) std::swap(top[0], top[1]);
            if (top[1].first >= limit) return nullptr;
        }
    }
    return top[1].second;
}

}  // namespace

void Mender::mend(const Frame& raw, Frame& mended) {
    const int width = raw.color.width, height = raw.color.height;
    mended.jitter = raw.jitter;
    mended.color.resize(width, height);
    mended.geometry.resize(width, height);
    peaks_.resize(width, height);
    expected_.resize(width, height);
    std::ranges::fill(expected_.cells, 0);
    for_each_cell(raw.color, [&](int x, int y) {
        const Light& given = raw.color(x, y);
        const Light light =
            is_sound(given) ? Light(given.max(-brightest).min(brightest)) : mean_of_sound(raw.color, x, y);
        mended.color(x, y) = light;
        mended.geometry(x, y) = sound(raw.geometry(x, y));
        peaks_(x, y) = light.head<3>().abs().maxCoeff();
    });

    std::vector<std::vector<std::pair<int, Light>>> found(height);
    for_each_cell(peaks_, [&](int x, int y) {
        if (const Light* instead = outshone(peaks_, mended.color, x, y)) found[y].emplace_back(x, *instead);
    });
    const auto mark = [&](const Spark& spark, uint8_t value) {
        const Spot spot(spark.at);
        for (int i = 0; i < 4; ++i) expected_.clamped(spot.x + i % 2, spot.y + i / 2) = value;
    };
    std::erase_if(sparks_,
                  [&](Spark& spark) { return ++spark.age > spark_life || !is_inside(spark.at, width, height); });
    for (const Spark& spark : sparks_) mark(spark, 1);
    const size_t old = sparks_.size();
    for (int y = 0; y < height; ++y) {
        for (const auto& [x, instead] : found[y]) {
            const Point at = point(x, y) - raw.jitter;
            const Spot before(at + mended.geometry(x, y).motion + 0.5F);
            if (!expected_.contains(before.x, before.y) || !expected_(before.x, before.y))
                mended.color(x, y).head<3>() = instead.head<3>();
            sparks_.push_back({at, 0});
        }
    }
    for (Spark& spark : std::span(sparks_).first(old)) {
        const Spot spot(spark.at + 0.5F);
        spark.at -= mended.geometry.clamped(spot.x, spot.y).motion;
    }
}

}  // namespace texup::temporal
