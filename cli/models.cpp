#include "commands.hpp"
#include "console.hpp"
#include "network/model_file.hpp"

namespace texup::cli {

Command add_models(CLI::App& app) {
    CLI::App* command = app.add_subcommand("models", "List the shipped models");
    command->footer(R"(Examples:
  texup models                  lists them
  texup rock.png --model best   uses one
  texup evaluate textures       scores each on your textures)");
    return {
        command, [] {
            constexpr const char* row = "{:<9} {:>5} {:>4} {:>5} {:>6} {:>13}  {}";
            print_line(fmt::format(row, "model", "scale", "sees", "width", "layers", "multiply-adds", "use"));
            for (const ShippedModel& shipped : shipped_models()) {
                const std::vector<Model> models = load_models(std::string(shipped.name));
                std::string scales;
                for (const Model& model : models)
                    scales += fmt::format("{}{}", scales.empty() ? "" : ",", model.shape.scale);
                const Model& model = models.back();
                print_line(fmt::format(row, shipped.name, scales, model.shape.window + 2 * inner_halo(model.shape),
                                       model.shape.width, model.layers.size(), multiply_adds(model), shipped.purpose));
            }
            return success;
        }};
}

}  // namespace texup::cli
