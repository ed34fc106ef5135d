#include <optional>

#include "temporal/resample.hpp"
#include "train/temporal/scene.hpp"

namespace texup::temporal {
namespace {

// From -period / 2 to period / 2.
float wrapped(float value, float period) {
    return value - period * static_cast<float>(whole_below(value / period + 0.5F));
}

// Negative outside.
float depth_inside(const SceneLayer& layer, const Point& at) {
    if (layer.outline == Outline::full) return HUGE_VALF;
    const float x = std::abs(wrapped(at.x(), layer.period)), y = std::abs(wrapped(at.y(), layer.period));
    switch (layer.outline) {
        case Outline::disc: return layer.size - std::sqrt(x * x + y * y);
        case Outline::box: return layer.size - std::max(x, y);
        case Outline::wires: return layer.size - x;
        default: return layer.size - std::min(x, y);
    }
}

Light paint_at(const SceneLayer& layer, const Point& at) {
    if (layer.paint.width == 1) return layer.paint(0, 0);
    const auto period = static_cast<float>(2 * (layer.paint.width - 1));
    const Spot spot({std::abs(wrapped(at.x() / layer.texel, period)), std::abs(wrapped(at.y() / layer.texel, period))});
    return bilinear(layer.paint, spot);
}

// The scene in one frame.
class Shot {
public:
    Shot(const Scene& scene, float time, float side)
        : exposure_(Light::Constant(1 + scene.fade * std::sin(scene.fade_frequency * time))) {
        exposure_[3] = 1;
        for (const SceneLayer& layer : scene.layers) {
            if (time < layer.born || time >= layer.gone) continue;
            const auto pose = [&](float when) -> Eigen::Affine2f {
                return Eigen::Translation2f(side / 2, side / 2) * scene.camera.at(when) * layer.movement.at(when) *
                       layer.place;
            };
            const Eigen::Affine2f now = pose(time), before = pose(time - 1), inverse = now.inverse();
            // As a difference, so that what stands still has no motion at all.
            const Eigen::Matrix<float, 2, 3> change = before.affine() - now.affine();
            layers_.insert(layers_.begin(), {&layer, inverse.affine(), change});
        }
    }

    bool operator==(const Shot& other) const {
        return (exposure_ == other.exposure_).all() &&
               std::ranges::equal(layers_, other.layers_, [](const Posed& a, const Posed& b) {
                   return a.layer == b.layer && a.to_layer == b.to_layer;
               });
    }

    Light at(const Point& where, Geometry* geometry = nullptr) const {
        Light sum = Light::Zero();
        for (const auto& [layer, to_layer, change] : layers_) {
            const Eigen::Vector2f local = to_layer.leftCols<2>() * where.matrix() + to_layer.col(2);
            const float inside = depth_inside(*layer, local);
            if (inside <= 0) continue;
            const float cover =
                layer->overlay ? layer->opacity * std::min(inside / layer->softness, 1.0F) : layer->opacity;
            sum += (1 - sum[3]) * cover * paint_at(*layer, local);
            if (layer->overlay) continue;
            if (geometry) *geometry = {change.leftCols<2>() * local + change.col(2), layer->depth, 0};
            if (cover == 1) sum[3] = 1;
            break;
        }
        return sum * exposure_;
    }

private:
    struct Posed {
        const SceneLayer* layer;
        Eigen::Matrix<float, 2, 3> to_layer, change;
    };

    Light exposure_;
    std::vector<Posed> layers_;  // from the front
};

Frame frame_of(const Scene& scene, const Shot& shot, int side, float zoom, const Point& jitter, Random& random) {
    Frame frame{{side, side}, {side, side}, jitter};
    for (int i = 0; i < side * side; ++i) {
        Geometry& geometry = frame.geometry.cells[i];
        Light& light = frame.color.cells[i];
        light = shot.at((point(i % side, i / side) + 0.5F - jitter) * zoom, &geometry);
        geometry.motion /= zoom;
        const auto bell = [&] { return random.between(-1, 1) + random.between(-1, 1) + random.between(-1, 1); };
        if (scene.noise > 0) light.head<3>() *= 1 + scene.noise * bell();
        if (scene.sparkle > 0 && random.between(0, 1) < scene.sparkle)
            light.head<3>() *= std::exp(random.between(0.5F, 4));
    }
    return frame;
}

}  // namespace

Clip synthetic_clip(const std::vector<Example>& textures, int crop, Random& random) {
    const int frames = 24 + random.below(random.below(5) == 0 ? 90 : 36), full = 2 * crop;
    const Scene scene = random_scene(textures, frames, random);
    const int side =
        random.below(10) < 7 ? crop : std::clamp(enlarged(full, 1 / random.between(0.8F, 3.2F)), (full + 2) / 3, full);
    Clip clip{1.0 * full / side, random.below(20) > 0, {}, {}};
    const int first_phase = random.below(1000);
    std::optional<Shot> before;
    for (int i = 0; i < frames; ++i) {
        Shot shot(scene, static_cast<float>(i), static_cast<float>(full));
        const Point jitter = clip.jittered ? halton_jitter(first_phase + i, clip.scale) : Point::Zero();
        clip.frames.push_back(frame_of(scene, shot, side, static_cast<float>(clip.scale), jitter, random));
        clip.references.push_back(before == shot ? clip.references.back()
                                                 : supersampled(full, [&](const Point& at) { return shot.at(at); }));
        before = std::move(shot);
    }
    return clip;
}

}  // namespace texup::temporal
