#include "preview/stage.hpp"

#include <numbers>

namespace texup::stage {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
constexpr int bounces = 4;

// Infinite for a miss.
float distance_to_sphere(const Ray& ray, float radius = 1) {
    const float nearest = -ray.from.dot(ray.along),
                inside = radius * radius + nearest * nearest - ray.from.squaredNorm();
    return inside > 0 && nearest > std::sqrt(inside) ? nearest - std::sqrt(inside) : HUGE_VALF;
}

// GGX with Smith's height-correlated masking and Schlick's Fresnel, over Lambert. Includes the cosine.
Light reflected(const Surface& surface, const Vector& normal, const Vector& to_eye, const Vector& to_light) {
    const Vector half = (to_eye + to_light).normalized();
    const float lit = std::max(normal.dot(to_light), 0.0F), seen = std::max(normal.dot(to_eye), 0.02F),
                facing = std::max(normal.dot(half), 0.0F);
    const float alpha = std::pow(std::clamp(surface.roughness, 0.15F, 1.0F), 2.0F), a2 = alpha * alpha;
    const float spread = a2 / (pi * std::pow(facing * facing * (a2 - 1) + 1, 2.0F));
    const float masking =
        0.5F / (lit * std::sqrt(seen * seen * (1 - a2) + a2) + seen * std::sqrt(lit * lit * (1 - a2) + a2));
    const Light albedo(surface.albedo.data()), head_on = 0.04F + (albedo - 0.04F) * surface.metalness;
    const Light fresnel = head_on + (1 - head_on) * std::pow(1 - std::clamp(half.dot(to_eye), 0.0F, 1.0F), 5.0F);
    return lit * (albedo * (1 - surface.metalness) / pi + fresnel * spread * masking);
}

}  // namespace

Camera::Camera(float turn)
    : forward_(Eigen::AngleAxisf(turn, Vector::UnitY()) * Vector(0, -0.6F, -1).normalized()),
      right_(std::cos(turn), 0, -std::sin(turn)),
      up_(right_.cross(forward_)) {}

Ray Camera::ray(float x, float y) const {
    return {-distance * forward_, (forward_ + width * ((x - 0.5F) * right_ - (y - 0.5F) * up_)).normalized()};
}

Eigen::Array2f Camera::place_of(const Vector& point) const {
    return Eigen::Array2f(point.dot(right_), -point.dot(up_)) / (width * (distance + point.dot(forward_))) + 0.5F;
}

Stage::Stage(const Material& material, float span, std::optional<Vector> moon)
    : material_(material), per_length_(span / Camera::near_width), moon_(std::move(moon)) {}

float Stage::distance_to_moon(const Ray& ray) const {
    return moon_ ? distance_to_sphere({ray.from - *moon_, ray.along}, moon_radius) : HUGE_VALF;
}

std::optional<Hit> Stage::trace(const Ray& ray) const {
    const float to_moon = distance_to_moon(ray),
                to_plane = ray.along.y() < -1e-4F ? (-1 - ray.from.y()) / ray.along.y() : HUGE_VALF;
    const float length = std::min({distance_to_sphere(ray), to_moon, to_plane});
    if (length == HUGE_VALF) return std::nullopt;
    const Vector point = ray.from + length * ray.along;
    if (length == to_plane) return Hit{length, point, Vector::UnitY(), Vector::UnitX(), point.x(), point.z()};
    const bool on_moon = moon_ && length == to_moon;
    const Vector p = on_moon ? Vector((point - *moon_) / moon_radius) : point;
    // Stereographic from behind, which stretches evenly and shows no pole or seam. If the back can be seen, it mirrors
    // the front.
    const float side = moon_ && p.z() < 0 ? -1 : 1, k = 1 / std::max(1 + side * p.z(), 0.05F),
                size = on_moon ? 2 * moon_radius : 2;
    const Vector right = Vector(1 - k * p.x() * p.x(), -k * p.x() * p.y(), -side * p.x()).normalized();
    return Hit{length, point, p, right, size * k * p.x(), -size * k * p.y(), on_moon};
}

Light Stage::shade(const Ray& ray, const std::optional<Hit>& hit, float step, Random* random,
                   Detail bounce_detail) const {
    if (!hit) return sky_;
    const float width = step * Camera::width * hit->distance / std::sqrt(std::max(-ray.along.dot(hit->normal), 0.02F));
    const Surface surface = surface_at(*hit, width, Detail::enlarged);
    Light around = random ? Light::Zero() : sky_;
    for (int i = 0; random && i < bounces; ++i) {
        const float turn = (static_cast<float>(i) + random->between(0, 1)) / bounces;
        around += bounce(*hit, width, turn, random->between(0, 1), bounce_detail) / bounces;
    }
    return direct(*hit, surface, -ray.along) + around * Light(surface.albedo.data()) * surface.occlusion;
}

Surface Stage::surface_at(const Hit& hit, float width, Detail detail) const {
    return material_.at(0.5F + hit.u * per_length_, 0.5F + hit.v * per_length_, width * per_length_, detail);
}

Light Stage::direct(const Hit& hit, const Surface& surface, const Vector& to_eye) const {
    const Vector normal = (surface.normal[0] * hit.right + surface.normal[1] * hit.normal.cross(hit.right) +
                           surface.normal[2] * hit.normal)
                              .normalized();
    Light sum = Light::Zero();
    for (const auto& [to_light, power] : lights_) {
        const Ray shadow{hit.point + 1e-3F * hit.normal, to_light};
        if (hit.normal.dot(to_light) > 0 && std::min(distance_to_sphere(shadow), distance_to_moon(shadow)) == HUGE_VALF)
            sum += power * reflected(surface, normal, to_eye, to_light);
    }
    return sum;
}

// Cosine-weighted. The ray keeps the pixel's width, as in a renderer that does not widen it.
Light Stage::bounce(const Hit& from, float width, float turn, float rise, Detail detail) const {
    const Vector sideways =
        std::cos(2 * pi * turn) * from.right + std::sin(2 * pi * turn) * from.normal.cross(from.right);
    const Ray ray{from.point + 1e-3F * from.normal,
                  (std::sqrt(1 - rise) * sideways + std::sqrt(rise) * from.normal).normalized()};
    const std::optional<Hit> hit = trace(ray);
    if (!hit) return sky_;
    Surface surface = surface_at(*hit, width, detail);
    surface.roughness = 1;  // a highlight seen by a bounce is only noise
    return direct(*hit, surface, -ray.along) + sky_ * Light(surface.albedo.data());
}

}  // namespace texup::stage
