#pragma once

#include <Eigen/Geometry>

#include "train/temporal/clip.hpp"

// Lengths are in output pixels, and times in frames.
namespace texup::temporal {

// A drift, a sway, a turn and a zoom, which may start late or stop early.
struct Movement {
    Point velocity = Point::Zero(), sway = Point::Zero();
    float frequency = 0, turn = 0, zoom = 0;
    float start = -1, stop = HUGE_VALF;

    Eigen::Affine2f at(float time) const;
};

// Shapes repeat, so that a moving layer never leaves the picture.
enum class Outline { full, disc, box, wires, mesh };

struct SceneLayer {
    Outline outline = Outline::full;
    float period = 1, size = 0;  // of the shapes, and each one's half width
    Grid<Light> paint;           // mirrored at its border
    float texel = 1;
    Eigen::Affine2f place = Eigen::Affine2f::Identity();
    Movement movement;
    float depth = 1;
    float opacity = 1;
    float softness = 0;    // of its edge; for overlays alone
    bool overlay = false;  // like a shadow or smoke, it is in neither the depth nor the motion
    float born = -1, gone = HUGE_VALF;
};

struct Scene {
    std::vector<SceneLayer> layers;  // from the back
    Movement camera;
    float fade = 0, fade_frequency = 0;  // of all light
    float noise = 0;                     // relative
    float sparkle = 0;                   // the share of samples that are far too bright
};

Scene random_scene(const std::vector<Example>& textures, int frames, Random& random);

}  // namespace texup::temporal
