#pragma once

#include "network/model.hpp"

namespace texup {

enum class ShaderLanguage { glsl, hlsl };

// Functions that sample a texture at twice its size, with the model's weights in them.
std::string shader_source(const Model& model, ShaderLanguage language);

}  // namespace texup
