#include "sampler/shader.hpp"

#include "base/error.hpp"
#include "base/file.hpp"

namespace texup {

// shader.glsl, in the part of GLSL that a few other words turn into HLSL.
ByteView embedded_shader();

namespace {

constexpr std::string_view glsl_prelude = R"(#define TEXUP_ALL(value) vec4(value)
#define TEXUP_LEVEL(uv, level) textureLod(image, uv, level)
#define TEXUP_FILTERED(uv) texture(image, uv)
vec2 texup_size(TEXUP_TEXTURE) { return vec2(textureSize(image, 0)); }
)";

constexpr std::string_view hlsl_prelude = R"(#define TEXUP_ALL(value) float4(value, value, value, value)
#define TEXUP_LEVEL(uv, level) image.SampleLevel(addressing, uv, level)
#define TEXUP_FILTERED(uv) image.Sample(addressing, uv)
float2 texup_size(TEXUP_TEXTURE) {
    uint width, height;
    image.GetDimensions(width, height);
    return float2(width, height);
}
)";

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
}

std::string constants(const Model& model, bool glsl) {
    const Shape& shape = model.shape;
    std::string text = fmt::format("#define TEXUP_PAPER {}\n", shape.form == Form::paper);
    const std::initializer_list<std::pair<const char*, int>> numbers{{"WINDOW", shape.window},
                                                                     {"HALO", halo(shape)},
                                                                     {"SIDE", 2 * halo(shape) + 1},
                                                                     {"INPUTS", model.layers.front().inputs},
                                                                     {"WIDTH", shape.width},
                                                                     {"BLOCKS", shape.blocks},
                                                                     {"OUTPUTS", model.layers.back().outputs},
                                                                     {"BASE", static_cast<int>(shape.base)}};
    for (const auto& [name, value] : numbers) text += fmt::format("#define TEXUP_{} {}\n", name, value);
    text += glsl ? glsl_prelude : hlsl_prelude;
    text += fmt::format("\n{}const float TEXUP_WEIGHTS[{}] = {}", glsl ? "" : "static ", model.weights.size(),
                        glsl ? "float[](" : "{");
    for (size_t i = 0; i < model.weights.size(); ++i)
        text += fmt::format("{}{}{:.7e}", i > 0 ? "," : "", i % 7 == 0 ? "\n    " : " ", model.weights[i]);
    return text + (glsl ? ");" : "};");
}

}  // namespace

std::string shader_source(const Model& model, ShaderLanguage language) {
    check_is_patch_model(model);
    constexpr size_t most_weights = 16384;  // the floats in a constant buffer of Direct3D
    if (model.weights.size() > most_weights)
        fail("the model has {} weights, and a shader holds {}", model.weights.size(), most_weights);
    const bool glsl = language == ShaderLanguage::glsl;
    std::string text(text_of(embedded_shader()));
    if (!glsl) {
        for (const auto& [from, to] : {std::pair{"ivec", "int"}, {"vec", "float"}, {"mix(", "lerp("}, {"dFd", "dd"}})
            replace_all(text, from, to);
    }
    // GLSL before 4.20 cannot continue a line.
    replace_all(text, " \\\n   ", "");
    replace_all(text, "@constants@", constants(model, glsl));
    replace_all(text, "TEXUP_TEXTURE", glsl ? "sampler2D image" : "Texture2D<float4> image, SamplerState addressing");
    replace_all(text, "TEXUP_USE", glsl ? "image" : "image, addressing");
    return text;
}

}  // namespace texup
