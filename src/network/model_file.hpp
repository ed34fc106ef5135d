#pragma once

#include "network/model.hpp"
#include "network/safetensors.hpp"

// docs/models.md describes the format.
namespace texup {

struct ModelFormat {
    const char* name;
    int version;  // that is written; every earlier one is read too
};
constexpr ModelFormat texture_format{"texup", 2}, temporal_format{"texup-temporal", 1};

// What both formats share.
TensorFile tensors_of(const Network& network, const ModelFormat& format);
void check_format(const TensorFile& file, const ModelFormat& format);
void read_weights(const TensorFile& file, Network& network);

TensorFile to_tensors(const Model& model);
Model model_from(const TensorFile& file);

struct ShippedModel {
    std::string_view name;
    std::string_view purpose;
    std::vector<ByteView> files;  // one for each scale, from the smallest
};

std::span<const ShippedModel> shipped_models();

bool is_onnx(const Path& name);

// A shipped model's name, or else the path of a model file. It has one set of weights for each scale, from the
// smallest.
std::vector<Model> load_models(const std::string& name_or_path);

// The one for that scale, or else the first.
Model load_model(const std::string& name_or_path, int scale = 2);

}  // namespace texup
