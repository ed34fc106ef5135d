#include "preview/render.hpp"

#include <Eigen/Geometry>
#include <numbers>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "image/srgb.hpp"

namespace texup {
namespace {

using Vector = Eigen::Vector3f;
using Light = Eigen::Array3f;
constexpr float pi = std::numbers::pi_v<float>;

// Y is up. The sphere has radius 1, and rests on the plane y = -1.
constexpr float distance = 5, half_width = 0.27F;  // of the picture, one unit from the eye
constexpr int bounces = 4;

struct Ray {
    Vector from, along;
};

struct Hit {
    float distance;
    Vector point, normal, right;
    float u, v;  // in units of length
};

// Infinite for a miss.
float distance_to_sphere(const Ray& ray) {
    const float nearest = -ray.from.dot(ray.along), inside = 1 + nearest * nearest - ray.from.squaredNorm();
    return inside > 0 && nearest > std::sqrt(inside) ? nearest - std::sqrt(inside) : HUGE_VALF;
}

std::optional<Hit> trace(const Ray& ray) {
    const float to_sphere = distance_to_sphere(ray),
                to_plane = ray.along.y() < -1e-4F ? (-1 - ray.from.y()) / ray.along.y() : HUGE_VALF;
    const float length = std::min(to_sphere, to_plane);
    if (length == HUGE_VALF) return std::nullopt;
    const Vector p = ray.from + length * ray.along;
    if (to_plane < to_sphere) return Hit{length, p, Vector::UnitY(), Vector::UnitX(), p.x(), p.z()};
    // Stereographic from behind, which stretches evenly and shows no pole or seam.
    const float k = 1 / std::max(1 + p.z(), 0.05F);
    return Hit{
        length,        p, p, Vector(1 - k * p.x() * p.x(), -k * p.x() * p.y(), -p.x()).normalized(), 2 * k * p.x(),
        -2 * k * p.y()};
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

class Renderer {
public:
    Renderer(const Material& material, const View& view)
        : material_(material), view_(view), per_length_(view.span / (2 * half_width * (distance - 1))) {}

    Light pixel(int x, int y, Random& random) const {
        const Vector forward = Vector(0, -0.6F, -1).normalized(), up = Vector::UnitX().cross(forward);
        const float step = 2 * half_width / static_cast<float>(view_.side);
        const auto offset = [&](int i) { return (static_cast<float>(i) + 0.5F) * step - half_width; };
        const Ray ray{-distance * forward, (forward + offset(x) * Vector::UnitX() - offset(y) * up).normalized()};
        const std::optional<Hit> hit = trace(ray);
        if (!hit) return sky_;
        const float width = step * hit->distance / std::sqrt(std::max(-ray.along.dot(hit->normal), 0.02F));
        const Surface surface = surface_at(*hit, width, Detail::enlarged);
        Light around = Light::Zero();
        for (int i = 0; i < bounces; ++i)
            around +=
                bounce(*hit, width, (static_cast<float>(i) + random.between(0, 1)) / bounces, random.between(0, 1)) /
                bounces;
        return direct(*hit, surface, -ray.along) + around * Light(surface.albedo.data()) * surface.occlusion;
    }

private:
    Surface surface_at(const Hit& hit, float width, Detail detail) const {
        return material_.at(0.5F + hit.u * per_length_, 0.5F + hit.v * per_length_, width * per_length_, detail);
    }

    Light direct(const Hit& hit, const Surface& surface, const Vector& to_eye) const {
        const Vector normal = (surface.normal[0] * hit.right + surface.normal[1] * hit.normal.cross(hit.right) +
                               surface.normal[2] * hit.normal)
                                  .normalized();
        Light sum = Light::Zero();
        for (const auto& [to_light, power] : lights_) {
            const bool lit = hit.normal.dot(to_light) > 0 &&
                             distance_to_sphere({hit.point + 1e-3F * hit.normal, to_light}) == HUGE_VALF;
            if (lit) sum += power * reflected(surface, normal, to_eye, to_light);
        }
        return sum;
    }

    // Cosine-weighted. The ray keeps the pixel's width, as in a renderer that does not widen it.
    Light bounce(const Hit& from, float width, float turn, float rise) const {
        const Vector sideways =
            std::cos(2 * pi * turn) * from.right + std::sin(2 * pi * turn) * from.normal.cross(from.right);
        const Ray ray{from.point + 1e-3F * from.normal,
                      (std::sqrt(1 - rise) * sideways + std::sqrt(rise) * from.normal).normalized()};
        const std::optional<Hit> hit = trace(ray);
        if (!hit) return sky_;
        Surface surface = surface_at(*hit, width, view_.bounce);
        surface.roughness = 1;  // a highlight seen by a bounce is only noise
        return direct(*hit, surface, -ray.along) + sky_ * Light(surface.albedo.data());
    }

    const Material& material_;
    const View& view_;
    float per_length_;  // of the texture
    Light sky_{0.22F, 0.25F, 0.3F};
    std::array<std::pair<Vector, Light>, 3> lights_{{{Vector(-0.65F, 0.6F, 0.5F).normalized(), {2.5F, 2.35F, 2.1F}},
                                                     {Vector(0.9F, 0.25F, 0.35F).normalized(), {0.5F, 0.6F, 0.8F}},
                                                     {Vector(0.3F, 0.6F, -0.8F).normalized(), {0.7F, 0.7F, 0.7F}}}};
};

}  // namespace

Image render(const Material& material, const View& view) {
    const Renderer renderer(material, view);
    Image picture(Layout{view.side, view.side, 3});
    const std::vector<Rect> tiles = tiles_of(picture.whole(), 64);
    parallel_for(static_cast<int>(tiles.size()), [&](int index) {
        const Rect& tile = tiles[index];
        Random random(1, index);
        Planes planes(3, Plane(tile.width, tile.height));
        for (int i = 0; i < tile.width * tile.height; ++i) {
            const Light light = renderer.pixel(tile.x + i % tile.width, tile.y + i / tile.width, random);
            for (int c = 0; c < 3; ++c) planes[c][i] = linear_to_srgb(light[c]);
        }
        store(planes, picture, tile.x, tile.y);
    });
    return picture;
}

}  // namespace texup
