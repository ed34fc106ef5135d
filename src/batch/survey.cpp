#include "batch/survey.hpp"

#include "base/error.hpp"

namespace texup {

void Survey::add_folder(const Path& root, const std::vector<Path>& files) {
    for (const Path& file : files) {
        if (asset_type(file) == AssetType::model) links_of(file, root);
    }
    for (const auto declared : {wavefront_uses, minecraft_uses}) {
        for (const auto& [file, use] : declared(store_, files)) add(file, use);
    }
}

const std::vector<Asset::Link>& Survey::links_of(const Path& model, const Path& root) {
    const auto [place, is_new] = links_.try_emplace(model.lexically_normal());
    if (!is_new) return place->second;
    try {
        place->second = about(model.string(), [&] { return open_model(store_, model, root)->links(); });
    } catch (const Error&) {
        return place->second;
    }
    for (const Asset::Link& link : place->second) add(link.file, link.use);
    return place->second;
}

Use Survey::use_of(const Path& file) const {
    const auto found = uses_.empty() ? uses_.end() : uses_.find(file.lexically_normal());
    return found == uses_.end() ? Use{} : found->second;
}

}  // namespace texup
