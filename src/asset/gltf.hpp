#pragma once

#include <nlohmann/json.hpp>

#include "asset/asset.hpp"

// The parts of a glTF model. Its JSON is changed in place, so all that is not known here stays.
namespace texup::gltf {

using Json = nlohmann::json;

// A .gltf or a .glb, as it lies in its file.
struct File {
    Json json;
    bool is_binary = false;
    std::optional<std::string> binary;  // a GLB's own buffer
    std::string later_chunks;

    explicit File(ByteView bytes);
    void write(Sink& sink) const;
};

// For each image, what the materials do with it. `owner` tells these materials from another file's.
std::vector<Use> uses_of(const Json& json, const std::string& owner);

// Puts new bytes in place of some views of one buffer, and mends every offset into it.
void replace_views(Json& json, size_t buffer, std::string& bytes, const std::map<size_t, std::string>& views);

// Has each texture name its image as a WebP is named, or as the others are. `is_webp` holds those that have changed.
void declare_webp(Json& json, const std::map<size_t, bool>& is_webp);

// Null if there is no such member, or `json` is no object.
inline const Json& member(const Json& json, const char* name) {
    static const Json none;
    return json.contains(name) ? json.at(name) : none;
}

// Null if `index` is none of the list's.
inline const Json& element(const Json& list, const Json& index) {
    const bool fits = list.is_array() && index.is_number_unsigned() && index < list.size();
    return fits ? list[index.get<size_t>()] : member({}, "");
}

}  // namespace texup::gltf
