#include "train/temporal/scene.hpp"

#include "image/srgb.hpp"

namespace texup::temporal {
namespace {

constexpr float full_turn = 2 * EIGEN_PI;

class Composer {
public:
    Composer(const std::vector<Example>& textures, int frames, Random& random)
        : textures_(textures), frames_(frames), random_(random) {}

    Scene scene() {
        Scene scene;
        const bool still = chance(0.35F);
        if (!still) scene.camera = movement(0.05F, 4);
        const bool frozen = chance(still ? 0.7F : 0.3F), one_depth = chance(0.1F);
        scene.layers.push_back(layer(Outline::full, 10));
        if (chance(0.06F)) scene.layers[0].opacity = 0;
        for (int count = random_.below(3); count > 0; --count) {
            const std::array outlines{Outline::disc,  Outline::box,   Outline::box,
                                      Outline::wires, Outline::wires, Outline::mesh};
            const float depth = scene.layers.back().depth * random_.between(0.4F, 0.99F);
            SceneLayer& shape =
                scene.layers.emplace_back(layer(outlines[random_.below(6)], frozen && one_depth ? 10 : depth));
            if (!frozen) shape.movement = movement(0.1F, shape.outline >= Outline::wires ? 2 : 12);
            if (chance(0.05F)) (chance(0.5F) ? shape.born : shape.gone) = moment();
        }
        if (chance(0.27F)) scene.layers.push_back(overlay());
        if (chance(0.1F)) {
            scene.fade = random_.between(0.1F, 0.8F);
            scene.fade_frequency = spread(0.03F, 0.6F);
        }
        if (chance(0.4F)) scene.noise = spread(0.005F, 0.3F);
        if (chance(0.06F)) scene.sparkle = spread(2e-4F, 5e-3F);
        return scene;
    }

private:
    bool chance(float share) { return random_.between(0, 1) < share; }
    float spread(float low, float high) { return low * std::pow(high / low, random_.between(0, 1)); }
    float moment() { return static_cast<float>(random_.below(frames_)); }

    Point direction() {
        const float angle =
            chance(0.3F) ? static_cast<float>(random_.below(4)) * full_turn / 4 : random_.between(0, full_turn);
        const Point exact{std::cos(angle), std::sin(angle)};
        return (exact.abs() < 1e-5F).select(0, exact);
    }

    Movement movement(float slowest, float fastest) {
        Movement movement;
        const float speed = chance(0.5F) ? spread(slowest, fastest) : random_.between(slowest, fastest);
        movement.velocity = speed * direction();
        if (chance(0.12F)) movement.velocity = (2 * movement.velocity).round() / 2;
        if (chance(0.3F)) {
            movement.frequency = spread(0.05F, 0.5F);
            movement.sway = speed * random_.between(0, 0.7F) / movement.frequency * direction();
        }
        if (chance(0.3F)) movement.turn = random_.between(-0.02F, 0.02F) * std::min(speed, 1.0F);
        if (chance(0.3F)) movement.zoom = random_.between(-0.012F, 0.012F) * std::min(speed, 1.0F);
        if (chance(0.15F)) (chance(0.5F) ? movement.start : movement.stop) = moment();
        return movement;
    }

    Light color() {
        const float level = std::pow(random_.between(0.05F, 1), 2.2F), tint = chance(0.5F) ? 0.1F : 0.95F;
        Light color = Light::Ones();
        for (int c = 0; c < 3; ++c) color[c] = level * (1 - random_.between(0, tint));
        return color;
    }

    Grid<Light> texture() {
        const Image& image = textures_[random_.below(static_cast<int>(textures_.size()))].full;
        const int side = std::min({128, image.width, image.height});
        const Planes planes =
            load(image, {random_.below(image.width - side + 1), random_.below(image.height - side + 1), side, side});
        Grid<Light> paint(side, side);
        Light mean = Light::Zero();
        for (size_t i = 0; i < paint.cells.size(); ++i) {
            paint.cells[i] = {planes[0][i], planes[1][i], planes[2][i], 1};
            mean += paint.cells[i] / static_cast<float>(paint.cells.size());
        }
        const float contrast = chance(0.5F) ? 1 : spread(1, 5);
        const bool grey = chance(0.25F);
        for (Light& texel : paint.cells) {
            const Light value = (mean + contrast * (texel - mean)).max(0).min(1);
            for (int c = 0; c < 3; ++c) texel[c] = srgb_to_linear(value[grey ? 1 : c]);
        }
        return paint;
    }

    // Checks, stripes or blots with hard edges, or smooth waves.
    Grid<Light> pattern() {
        Grid<Light> paint(128, 128);
        const Light first = color(), second = color();
        const float steepness = chance(0.5F) ? 100 : 1;
        std::vector<Point> waves(1 + random_.below(6));
        for (Point& wave : waves) wave = spread(0.05F, 1.3F) * direction();
        for (int i = 0; i < 128 * 128; ++i) {
            float sum = 0;
            for (const Point& wave : waves) sum += std::sin((wave * point(i % 128, i / 128)).sum() + 100 * wave.x());
            paint.cells[i] =
                first + (second - first) *
                            std::clamp(0.5F + 0.5F * steepness * sum / static_cast<float>(waves.size()), 0.0F, 1.0F);
        }
        return paint;
    }

    SceneLayer layer(Outline outline, float depth) {
        SceneLayer layer;
        layer.outline = outline;
        layer.depth = depth;
        const bool thin = outline >= Outline::wires, dots = outline == Outline::disc && chance(0.35F);
        layer.period = thin || dots ? spread(5, 30) : random_.between(40, 100);
        layer.size = thin ? spread(0.25F, 1) : dots ? spread(0.5F, 2) : layer.period * random_.between(0.1F, 0.3F);
        layer.texel = spread(0.3F, 2.2F);
        if (chance(thin ? 0.8F : outline == Outline::full ? 0.15F : 0.4F)) {
            layer.paint = {1, 1};
            layer.paint(0, 0) = color();
        } else if (chance(0.2F)) {
            layer.paint = pattern();
            layer.texel = spread(0.4F, 1.2F);
        } else {
            layer.paint = texture();
        }
        const float gain = outline != Outline::full && chance(0.3F) ? spread(1, 80) : spread(0.5F, 1.5F);
        for (Light& texel : layer.paint.cells) texel.head<3>() *= gain;
        layer.place.translate(Eigen::Vector2f{random_.between(-50, 50), random_.between(-50, 50)});
        if (chance(0.65F))
            layer.place.rotate(chance(0.3F) ? random_.between(-0.1F, 0.1F) : random_.between(0, full_turn));
        return layer;
    }

    // A shadow, a highlight, smoke, or a whole picture that scrolls without motion vectors.
    SceneLayer overlay() {
        SceneLayer cover = layer(chance(0.15F) ? Outline::full : chance(0.5F) ? Outline::disc : Outline::box, 0);
        cover.overlay = true;
        cover.movement = movement(0.2F, 6);
        cover.opacity = std::min(random_.between(0.2F, 1.2F), 1.0F);
        cover.softness = spread(0.1F, 12);
        if (chance(0.6F)) std::ranges::fill(cover.paint.cells, Light(0, 0, 0, 1));
        return cover;
    }

    const std::vector<Example>& textures_;
    int frames_;
    Random& random_;
};

}  // namespace

Eigen::Affine2f Movement::at(float time) const {
    const float moved = std::clamp(time, start, stop);
    Eigen::Affine2f pose = Eigen::Affine2f::Identity();
    // The zoom turns back, or a long clip would end far from any sensible size.
    return pose.rotate(turn * moved)
        .scale(std::exp(30 * zoom * std::sin(moved / 30)))
        .translate((velocity * moved + sway * std::sin(frequency * moved)).matrix());
}

Scene random_scene(const std::vector<Example>& textures, int frames, Random& random) {
    return Composer(textures, frames, random).scene();
}

}  // namespace texup::temporal
