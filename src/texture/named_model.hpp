#pragma once

#include <memory>
#include <mutex>
#include "network/forward.hpp"

namespace texup {

// What --model names: a set of weights for each scale that it has, from the smallest.
class NamedModel {
public:
    // See load_models().
    explicit NamedModel(std::string name_or_path);

    const std::string& name() const { return name_; }
    const std::vector<Model>& models() const { return models_; }
    bool is_deep() const { return inner_halo(models_[0].shape) > 0; }

    // Of its shapes and weights.
    const std::string& hash() const { return hash_; }

    // One of models(), on the CPU. Its weights are arranged once, when it is first asked for.
    const Runner& runner(const Model& model) const;

private:
    std::string name_, hash_;
    std::vector<Model> models_;
    mutable std::vector<Runner> runners_;
    mutable std::mutex mutex_;
};

// A shipped model is parsed once.
std::shared_ptr<const NamedModel> named_model(const std::string& name_or_path);

// Changes with any shipped model.
std::string shipped_models_hash();

}  // namespace texup
