#include "asset/asset.hpp"

#include "base/names.hpp"

namespace texup {

AssetType asset_type(const Path& name) {
    using enum AssetType;
    static const std::map<std::string, AssetType> types{{".gltf", model}, {".glb", model}, {".vrm", model},
                                                        {".zip", pack},   {".pk3", pack},  {".pk4", pack},
                                                        {".mcpack", pack}};
    const auto found = types.find(lower_case(name.extension().string()));
    return found == types.end() || name.filename().string().starts_with("._") ? none : found->second;
}

}  // namespace texup
