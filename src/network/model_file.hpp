#pragma once

#include "network/model.hpp"
#include "network/safetensors.hpp"

// docs/models.md describes the format.
namespace texup {

constexpr const char *texture_format = "texup", *temporal_format = "texup-temporal";

// What both formats share.
TensorFile tensors_of(const Network& network, const std::string& format);
void check_format(const TensorFile& file, const std::string& format);
void read_weights(const TensorFile& file, Network& network);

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
