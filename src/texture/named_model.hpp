#pragma once

#include <map>
#include <memory>
#include <mutex>
#include "network/forward.hpp"
#include "onnx/onnx_model.hpp"

namespace texup {

// What --model names: a set of weights for each scale that it has, from the smallest, or else an ONNX model.
class NamedModel {
public:
    // See load_models().
    NamedModel(std::string name_or_path, bool on_gpu);

    const std::string& name() const { return name_; }
    const std::vector<Model>& models() const { return models_; }
    const OnnxModel* onnx() const { return onnx_.get(); }
    bool is_deep() const { return inner_halo(models_[0].shape) > 0; }

    // Of its shapes and weights.
    const std::string& hash() const { return hash_; }

    // One of models(), on the CPU. Its weights are arranged once, when it is first asked for.
    const Runner& runner(const Model& model, Shortcuts shortcuts) const;

private:
    std::string name_, hash_;
    std::unique_ptr<const OnnxModel> onnx_;
    std::vector<Model> models_;
    mutable std::map<std::pair<const Model*, Shortcuts>, Runner> runners_;
    mutable std::mutex mutex_;
};

// A shipped model is parsed once. `on_gpu` is for an ONNX model, whose runtime has its own way to a GPU.
std::shared_ptr<const NamedModel> named_model(const std::string& name_or_path, bool on_gpu = false);

// Changes with any shipped model.
std::string shipped_models_hash();

}  // namespace texup
