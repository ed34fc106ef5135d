#include "asset/gltf.hpp"
#include "base/names.hpp"

namespace texup::gltf {
namespace {

constexpr const char* webp_extension = "EXT_texture_webp";

// OpenGL's numbers, which glTF's samplers use.
constexpr int nearest = 9728, linear = 9729, clamp_to_edge = 33071, mirrored_repeat = 33648;

// A slot that is not known here is data, which harms least.
Kind kind_of(const std::string& slot) {
    constexpr std::array colors{"baseColorTexture", "diffuseTexture", "emissiveTexture", "specularGlossinessTexture"};
    if (std::ranges::count(colors, slot) > 0 || slot.ends_with("ColorTexture")) return Kind::color;
    return lower_case(slot).ends_with("normaltexture") ? Kind::normal : Kind::data;
}

std::optional<Edge> edge_of(const Json& wrap) {
    if (wrap == clamp_to_edge) return Edge::clamp;
    return wrap == mirrored_repeat ? std::optional(Edge::mirror) : std::nullopt;
}

Use use_of(const Json& material, const std::string& slot, const Json& sampler) {
    const Json &mode = member(material, "alphaMode"), &filter = member(sampler, "magFilter");
    const bool gives_alpha =
        (slot == "baseColorTexture" || slot == "diffuseTexture") && (mode == "MASK" || mode == "BLEND");
    Use use;
    use.says = "the material's " + slot + (filter == nearest ? ", sampled as NEAREST" : "");
    use.kind = filter == nearest ? Kind::pixel : kind_of(slot);
    use.is_blended = filter == linear;
    use.alpha = gives_alpha ? AlphaUse::coverage : AlphaUse::data;
    if (gives_alpha && mode == "MASK") {
        // What is tested is the texture's alpha times the material's.
        const Json factor = element(member(member(material, "pbrMetallicRoughness"), "baseColorFactor"), 3U);
        use.cutoff = material.value("alphaCutoff", 0.5F) / (factor > 0 ? factor.get<float>() : 1);
    }
    use.edge_x = edge_of(member(sampler, "wrapS"));
    use.edge_y = edge_of(member(sampler, "wrapT"));
    return use;
}

// Calls visit(slot, index of its texture), in extensions too.
template <class Visit>
void for_each_slot(const Json& json, const Visit& visit) {
    if (!json.is_object()) return;
    for (const auto& [name, value] : json.items()) {
        if (name == "extras") continue;
        if (name.ends_with("Texture") && value.contains("index")) visit(name, value.at("index"));
        for_each_slot(value, visit);
    }
}

void list_extension(Json& json, const char* list, bool is_listed) {
    Json names = json.value(list, Json::array());
    const auto found = std::find(names.begin(), names.end(), webp_extension);
    if (is_listed == (found != names.end())) return;
    is_listed ? names.push_back(webp_extension) : static_cast<void>(names.erase(found));
    json[list] = names;
    if (names.empty()) json.erase(list);
}

// A texture may have one source of each sort, the plain one as the other's fallback.
void sort_sources(Json& texture, const std::map<size_t, bool>& is_webp) {
    const std::array before{member(texture, "source"),
                            member(member(member(texture, "extensions"), webp_extension), "source")};
    std::array<Json, 2> after;
    for (size_t sort = 0; sort < 2; ++sort) {
        if (!before[sort].is_number_unsigned()) continue;
        const size_t now = is_webp.contains(before[sort]) ? is_webp.at(before[sort]) : sort;
        if (after[now].is_null() || now == sort) after[now] = before[sort];
    }
    if (after == before) return;
    texture["source"] = after[0];
    texture["extensions"][webp_extension]["source"] = after[1];
    if (after[0].is_null()) texture.erase("source");
    if (after[1].is_null()) texture["extensions"].erase(webp_extension);
    if (texture["extensions"].empty()) texture.erase("extensions");
}

}  // namespace

std::vector<Use> uses_of(const Json& json, const std::string& owner) {
    std::vector<Use> uses(member(json, "images").size());
    for (size_t index = 0; const Json& material : member(json, "materials")) {
        for_each_slot(material, [&](const std::string& slot, const Json& which) {
            const Json& texture = element(member(json, "textures"), which);
            Use use = use_of(material, slot, element(member(json, "samplers"), member(texture, "sampler")));
            use.material = fmt::format("{} {}", owner, index);
            std::vector<Json> sources(1, member(texture, "source"));
            for (const Json& extension : member(texture, "extensions")) sources.push_back(member(extension, "source"));
            for (const Json& source : sources) {
                if (source.is_number_unsigned() && source < uses.size()) uses[source].add(use);
            }
        });
        ++index;
    }
    return uses;
}

void declare_webp(Json& json, const std::map<size_t, bool>& is_webp) {
    if (!json.contains("textures")) return;
    bool changed = false, used = false, required = false;
    for (Json& texture : json["textures"]) {
        const Json before = texture;
        sort_sources(texture, is_webp);
        const bool has_webp = member(texture, "extensions").contains(webp_extension);
        changed = changed || texture != before;
        used = used || has_webp;
        required = required || (has_webp && !texture.contains("source"));
    }
    if (!changed) return;
    list_extension(json, "extensionsUsed", used);
    list_extension(json, "extensionsRequired", required);
}

}  // namespace texup::gltf
