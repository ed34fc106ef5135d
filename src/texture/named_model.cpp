#include "texture/named_model.hpp"
#include <algorithm>

#include "base/error.hpp"
#include "network/model_file.hpp"

namespace texup {

NamedModel::NamedModel(std::string name_or_path, bool on_gpu) : name_(std::move(name_or_path)) {
    if (is_onnx(name_)) {
        onnx_ = about(name_, [&] { return std::make_unique<const OnnxModel>(name_, on_gpu); });
        hash_ = onnx_->hash();
        return;
    }
    models_ = load_models(name_);
    for (const Model& model : models_) hash_ += hash_of(serialise(to_tensors(model)));
}

const Runner& NamedModel::runner(const Model& model, Shortcuts shortcuts) const {
    const std::lock_guard lock(mutex_);
    Runner& runner = runners_[{&model, is_deep() ? Shortcuts{} : shortcuts}];
    if (!runner) runner = cpu_runner(model, active_kernels(), shortcuts);
    return runner;
}

std::shared_ptr<const NamedModel> named_model(const std::string& name_or_path, bool on_gpu) {
    if (std::ranges::count(shipped_models(), name_or_path, &ShippedModel::name) == 0)
        return std::make_shared<const NamedModel>(name_or_path, on_gpu);
    static std::mutex mutex;
    static std::map<std::string, std::shared_ptr<const NamedModel>> parsed;
    const std::lock_guard lock(mutex);
    auto& model = parsed[name_or_path];
    if (!model) model = std::make_shared<const NamedModel>(name_or_path, on_gpu);
    return model;
}

std::string shipped_models_hash() {
    static const std::string hash = [] {
        std::string all;
        for (const ShippedModel& shipped : shipped_models()) {
            for (const ByteView file : shipped.files) all += hash_of(file);
        }
        return all;
    }();
    return hash;
}

}  // namespace texup
