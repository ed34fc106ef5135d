#include "preview/orbit.hpp"

#include "base/error.hpp"
#include "io/write.hpp"
#include "preview/stage.hpp"
#include "sequence/sequence.hpp"

namespace texup {
namespace {

using namespace temporal;

float angle_at(const Orbit& orbit, int frame) { return static_cast<float>(EIGEN_PI / 180 * orbit.turn * frame); }

stage::Vector moon_at(const Orbit& orbit, int frame) {
    const float angle = 0.7F - 3 * angle_at(orbit, frame);
    return {1.3F * std::sin(angle), 0.3F, 1.3F * std::cos(angle)};
}

class Shot {
public:
    // Textures are filtered over half an output pixel: a LOD bias of log2(1 / scale) - 1 for the frames.
    Shot(const Material& material, float span, const Orbit& orbit, int frame, int full_side)
        : stage_(material, span, moon_at(orbit, frame)),
          camera_(angle_at(orbit, frame)),
          earlier_camera_(angle_at(orbit, frame - 1)),
          moon_step_(moon_at(orbit, frame - 1) - moon_at(orbit, frame)),
          footprint_(0.5F / static_cast<float>(full_side)) {}

    // `place` and the motion are in shares of the picture's side.
    std::pair<Light, Geometry> at(const Point& place) const {
        const stage::Ray ray = camera_.ray(place.x(), place.y());
        const std::optional<stage::Hit> hit = stage_.trace(ray);
        const stage::Light light = stage_.shade(ray, hit, footprint_, nullptr);
        const float distance = hit ? hit->distance : 1e10F;
        const stage::Vector now = ray.from + distance * ray.along,
                            before = hit && hit->on_moon ? now + moon_step_ : now;
        return {{light[0], light[1], light[2], 1},
                {earlier_camera_.place_of(before) - camera_.place_of(now), distance, 0}};
    }

private:
    stage::Stage stage_;
    stage::Camera camera_, earlier_camera_;
    stage::Vector moon_step_;
    float footprint_;
};

Frame frame_of(const Shot& shot, int side, const Point& jitter) {
    Frame frame{{side, side}, {side, side}, jitter};
    for_each_cell(frame.color, [&](int x, int y) {
        std::tie(frame.color(x, y), frame.geometry(x, y)) = shot.at((point(x, y) + 0.5F - jitter) / side);
        frame.geometry(x, y).motion *= static_cast<float>(side);
    });
    return frame;
}

}  // namespace

void write_orbit(const MaterialMaps& maps, const Orbit& orbit, int side, float zoom, const Path& folder,
                 Existing existing) {
    const int small_side = enlarged(side, 1 / orbit.scale), full_side = enlarged(small_side, orbit.scale);
    const auto name = [](int frame) { return fmt::format("{:04}.exr", frame); };
    for (int frame = 0; frame < orbit.frames; ++frame) {
        for (const Path& path : {folder / name(frame), folder / reference_folder / name(frame)})
            about(path.string(), [&] { check_free(path, existing); });
    }
    remove_abandoned_files(folder);
    remove_abandoned_files(folder / reference_folder);
    Options stored;
    stored.scale = 1;
    const Material material(maps, stored);
    const float span = static_cast<float>(full_side) / zoom / static_cast<float>(maps.longest_side());
    for (int frame = 0; frame < orbit.frames; ++frame) {
        const Shot shot(material, span, orbit, frame, full_side);
        write_frame(frame_of(shot, small_side, halton_jitter(frame, orbit.scale)), folder / name(frame), existing);
        if (!orbit.references) continue;
        const Grid<Light> reference =
            supersampled(full_side, [&](const Point& at) { return shot.at(at / full_side).first; });
        write_image(image_of(reference, false, Depth::f16), folder / reference_folder / name(frame), existing);
    }
}

}  // namespace texup
