#pragma once

#include "network/model.hpp"
#include "network/safetensors.hpp"

// docs/models.md describes the format.
namespace texup {

TensorFile to_tensors(const Model& model);
Model model_from(const TensorFile& file);

struct ShippedModel {
    std::string_view name;
    std::string_view purpose;
    ByteView bytes;
};

std::span<const ShippedModel> shipped_models();

// A shipped model's name, or else the path of a model file.
Model load_model(const std::string& name_or_path);

}  // namespace texup
