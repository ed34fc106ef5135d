#include "commands.hpp"
#include "network/model_file.hpp"
#include "sampler/shader.hpp"

namespace texup::cli {

Command add_export(CLI::App& app) {
    struct ExportOptions {
        std::string model = "sharp";
        bool glsl = false, hlsl = false;
        Path output;
        Existing existing = Existing::keep;
    };
    const auto options = std::make_shared<ExportOptions>();
    CLI::App& command = *app.add_subcommand("export", "Write a model as a shader function");
    command.add_option("--model", options->model, "A model from 'texup models', or a model file (default: sharp)")
        ->type_name("NAME|FILE");
    command.add_flag("--glsl", options->glsl, "For GLSL 3.30 and later");
    command.add_flag("--hlsl", options->hlsl, "For HLSL");
    add_path(command, "-o,--output", options->output, "FILE", "The file to write")->required();
    add_overwrite(command, options->existing, "Replace an existing file");
    command.footer(R"(Examples:
  texup export --glsl -o texup.glsl
  texup export --hlsl --model faithful -o texup.hlsl
  texup export --glsl --model mine.safetensors -o mine.glsl)");
    return {&command, [options] {
                if (options->glsl == options->hlsl) fail<UsageError>("name one language: --glsl or --hlsl");
                const std::string source = shader_source(load_model(options->model),
                                                         options->glsl ? ShaderLanguage::glsl : ShaderLanguage::hlsl);
                write_file(options->output, bytes_of(source), options->existing);
                return success;
            }};
}

}  // namespace texup::cli
