#include "preview/material.hpp"

#include <map>

#include "base/names.hpp"
#include "batch/output_name.hpp"
#include "batch/walk.hpp"
#include "io/read.hpp"
#include "io/write.hpp"
#include "texture/naming.hpp"
#include "texture/statistics.hpp"

namespace texup {
namespace {

enum class Slot { diffuse, normal_gl, normal_dx, packed, roughness, none };

Slot use_of(const Path& path) {
    const NamedRole named = role_in_name(path.filename().string());
    const std::string &word = named.word, stem = lower_case(path.stem().string());
    const auto says = [&](const char* text) {
        return stem.find(text, stem.rfind(word.substr(0, 3))) != std::string::npos;
    };
    if (named.role == Role::color) return word.starts_with("emi") ? Slot::none : Slot::diffuse;
    // Unreal's T_Rock_N is DirectX's too.
    if (named.role == Role::normal)
        return says("dx") || says("directx") || (word == "n" && stem.starts_with("t_")) ? Slot::normal_dx
                                                                                        : Slot::normal_gl;
    if (word == "arm" || word == "orm" || word == "roughnessmetallic" || word == "occlusionroughnessmetallic")
        return Slot::packed;
    return word.starts_with("rough") || word == "rgh" || word == "r" ? Slot::roughness : Slot::none;
}

std::optional<Map> read_only_one(const std::vector<Path>& paths) {
    if (paths.empty()) return std::nullopt;
    // The same map in two formats is one map.
    const auto other = std::ranges::find_if(paths, [&](const Path& path) { return path.stem() != paths[0].stem(); });
    if (other != paths.end())
        fail("{} and {} are the same kind of map; keep one material in a folder", paths[0].string(), other->string());
    const Image image = about(paths[0].string(), [&] { return read_image(paths[0]); });
    return Map{paths[0],
               whole_image(with_channels_of({image.width, image.height, image.colors, image.depth}, rows_of(image)))};
}

std::optional<Sampler> sampler_of(const std::optional<Map>& map, Options options, bool is_color) {
    if (!map) return std::nullopt;
    const Image& image = map->image;
    options.name = map->path.filename().string();
    options.srgb = is_color && !is_float(image.depth);
    return Sampler({image.row(0), image.width, image.height, image.channels, image.depth}, options);
}

}  // namespace

int MaterialMaps::longest_side() const {
    int side = 1;
    for (const std::optional<Map>* map : {&diffuse, &normal, &surface}) {
        if (*map) side = std::max({side, (*map)->image.width, (*map)->image.height});
    }
    return side;
}

MaterialMaps find_material(const Path& folder) {
    if (std::error_code absent; !is_directory(folder, absent)) fail("{}: not a folder", folder.string());
    std::vector<Entry> files = textures_in({folder});
    std::set<Path> stems;
    for (const Entry& entry : files) stems.insert(Path(entry.path).replace_extension());
    std::map<Slot, std::vector<Path>> found;
    for (const Entry& entry : files) {
        const auto [original, is_output] = unmarked(entry.path);
        if (!is_output || !stems.contains(original)) found[use_of(entry.path)].push_back(entry.path);
    }
    MaterialMaps maps;
    maps.packed = found.contains(Slot::packed);
    maps.green_down = !found.contains(Slot::normal_gl);
    maps.diffuse = read_only_one(found[Slot::diffuse]);
    maps.normal = read_only_one(found[maps.green_down ? Slot::normal_dx : Slot::normal_gl]);
    maps.surface = read_only_one(found[maps.packed ? Slot::packed : Slot::roughness]);
    if (!maps.diffuse && !maps.normal && !maps.surface)
        fail("{}: no name here ends in a kind of map, such as _diffuse, _normal, _arm or _roughness", folder.string());
    return maps;
}

Material::Material(const MaterialMaps& maps, const Options& options)
    : diffuse_(sampler_of(maps.diffuse, options, true)),
      normal_(sampler_of(maps.normal, options, false)),
      surface_(sampler_of(maps.surface, options, false)),
      packed_(maps.packed),
      green_down_(maps.green_down) {
    if (!maps.normal) return;
    const NormalStatistics normals = normal_statistics(maps.normal->image);
    normal_scale_ = normals.scale;
    normal_offset_ = normals.offset;
}

Surface Material::at(float u, float v, float footprint, Detail detail) const {
    Surface surface;
    if (diffuse_) std::copy_n(diffuse_->sample(u, v, footprint, detail).begin(), 3, surface.albedo.begin());
    if (normal_) {
        const Color stored = normal_->sample(u, v, footprint, detail);
        const float x = stored[0] * normal_scale_ + normal_offset_, y = stored[1] * normal_scale_ + normal_offset_,
                    z = stored[2] * normal_scale_ + normal_offset_;
        // An empty blue leaves Z to be rebuilt.
        surface.normal = {x, green_down_ ? -y : y, z > 0 ? z : std::sqrt(std::max(1 - x * x - y * y, 0.01F))};
    }
    if (surface_) {
        const Color stored = surface_->sample(u, v, footprint, detail);
        surface.roughness = stored[1];
        surface.occlusion = packed_ ? stored[0] : 1;
        surface.metalness = packed_ ? stored[2] : 0;
    }
    return surface;
}

size_t Material::bytes() const {
    return (diffuse_ ? diffuse_->bytes() : 0) + (normal_ ? normal_->bytes() : 0) + (surface_ ? surface_->bytes() : 0);
}

}  // namespace texup
