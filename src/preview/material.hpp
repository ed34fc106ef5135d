#pragma once

#include <optional>

#include "api/texup/texup.hpp"
#include "base/file.hpp"
#include "image/image.hpp"

namespace texup {

struct Map {
    Path path;
    Image image;
};

// Any may be missing, but not all.
struct MaterialMaps {
    std::optional<Map> diffuse, normal, surface;
    bool packed = false;      // `surface` holds occlusion, roughness and metalness, not roughness alone
    bool green_down = false;  // DirectX's convention

    int longest_side() const;
};

// By the names in one folder. Fails if they fit several materials.
MaterialMaps find_material(const Path& folder);

// What the renderer shades with.
struct Surface {
    std::array<float, 3> albedo{0.5F, 0.5F, 0.5F};  // linear
    std::array<float, 3> normal{0, 0, 1};           // X right, Y up the picture
    float occlusion = 1, roughness = 0.5F, metalness = 0;
};

class Material {
public:
    // `options` has the scale and the method. The rest comes from each map.
    Material(const MaterialMaps& maps, const Options& options);

    Surface at(float u, float v, float footprint, Detail detail) const;
    size_t bytes() const;

private:
    std::optional<Sampler> diffuse_, normal_, surface_;
    bool packed_, green_down_;
    float normal_scale_ = 2, normal_offset_ = -1;
};

}  // namespace texup
