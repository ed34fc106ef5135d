#include "asset/gltf.hpp"
#include "base/error.hpp"

namespace texup {
namespace {

// x.png.mcmeta makes x.png a strip of frames. They are square, unless it gives their size in texels.
Use animation_in(const Store& store, const Path& file) try {
    const gltf::Json json = gltf::Json::parse(store.read(file), nullptr, false);
    const gltf::Json& animation = gltf::member(json, "animation");
    Use use;
    use.is_fixed = animation.contains("width") || animation.contains("height");
    use.is_strip = !use.is_fixed && animation.is_object();
    if (animation.is_object()) use.says = use.is_fixed ? "an animation whose .mcmeta counts in texels" : "an animation";
    return use;
} catch (const Error&) {
    return {};  // the game passes over such a file too
}

}  // namespace

std::vector<std::pair<Path, Use>> minecraft_uses(const Store& store, const std::vector<Path>& files) {
    std::vector<std::pair<Path, Use>> uses;
    Use table;
    table.says = "one of Minecraft's colour maps";
    table.is_fixed = true;
    for (const Path& file : files) {
        if (file.extension() == ".mcmeta" && file.stem().has_extension())
            uses.emplace_back(Path(file).replace_extension(), animation_in(store, file));
        if (file.generic_string().find("minecraft/textures/colormap/") != std::string::npos)
            uses.emplace_back(file, table);
    }
    return uses;
}

}  // namespace texup
