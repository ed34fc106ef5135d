#pragma once

#include "asset/asset.hpp"

namespace texup {

// What the models and materials among a run's inputs say of the files round them.
class Survey {
public:
    explicit Survey(const Store& store) : store_(store) {}

    // `files` are all that lie below `root`.
    void add_folder(const Path& root, const std::vector<Path>& files);

    // Empty for a model that cannot be read, which its own job reports. It is read only the first time.
    const std::vector<Asset::Link>& links_of(const Path& model, const Path& root);

    void add(const Path& file, const Use& use) { uses_[file.lexically_normal()].add(use); }
    Use use_of(const Path& file) const;

private:
    const Store& store_;
    std::map<Path, Use> uses_;
    std::map<Path, std::vector<Asset::Link>> links_;
};

}  // namespace texup
