#pragma once

#include <Eigen/Geometry>

#include "base/random.hpp"
#include "preview/material.hpp"

// Y is up. The sphere has radius 1, and rests on the plane y = -1.
namespace texup::stage {

using Vector = Eigen::Vector3f;
using Light = Eigen::Array3f;

struct Ray {
    Vector from, along;
};

struct Hit {
    float distance;
    Vector point, normal, right;
    float u, v;  // in units of length
    bool on_moon = false;
};

// Looks down at the sphere. Places in the picture run from 0 to 1, from the top left.
class Camera {
public:
    explicit Camera(float turn = 0);

    Ray ray(float x, float y) const;
    Eigen::Array2f place_of(const Vector& point) const;

    // Of the picture, one unit from the eye, and at the sphere's nearest point.
    static constexpr float width = 0.54F, distance = 5, near_width = width * (distance - 1);

private:
    Vector forward_, right_, up_;
};

class Stage {
public:
    // `span` is how much of the texture the picture is wide. With a `moon`, a small sphere there, the stage may be seen
    // from any side.
    Stage(const Material& material, float span, std::optional<Vector> moon = {});

    std::optional<Hit> trace(const Ray& ray) const;

    // What `ray` sees, standing for `step` of the picture's width. Without `random`, the sky alone lights the shadows.
    Light shade(const Ray& ray, const std::optional<Hit>& hit, float step, Random* random,
                Detail bounce_detail = Detail::stored) const;

    static constexpr float moon_radius = 0.2F;

private:
    float distance_to_moon(const Ray& ray) const;
    Surface surface_at(const Hit& hit, float width, Detail detail) const;
    Light direct(const Hit& hit, const Surface& surface, const Vector& to_eye) const;
    Light bounce(const Hit& from, float width, float turn, float rise, Detail detail) const;

    const Material& material_;
    float per_length_;  // of the texture
    std::optional<Vector> moon_;
    Light sky_{0.22F, 0.25F, 0.3F};
    std::array<std::pair<Vector, Light>, 3> lights_{{{Vector(-0.65F, 0.6F, 0.5F).normalized(), {2.5F, 2.35F, 2.1F}},
                                                     {Vector(0.9F, 0.25F, 0.35F).normalized(), {0.5F, 0.6F, 0.8F}},
                                                     {Vector(0.3F, 0.6F, -0.8F).normalized(), {0.7F, 0.7F, 0.7F}}}};
};

}  // namespace texup::stage
