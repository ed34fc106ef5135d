#include "commands.hpp"
#include "console.hpp"
#include "network/model_file.hpp"

namespace texup::cli {

Command add_models(CLI::App& app) {
    CLI::App* command = app.add_subcommand("models", "List the shipped models");
    command->footer("Example:\n  texup models");
    return {command, [] {
                constexpr const char* row = "{:<9} {:>6} {:>5} {:>6} {:>13}  {}";
                print_line(fmt::format(row, "model", "window", "width", "blocks", "multiply-adds", "use"));
                for (const ShippedModel& shipped : shipped_models()) {
                    const Model model = load_model(std::string(shipped.name));
                    print_line(fmt::format(row, shipped.name, model.shape.window, model.shape.width, model.shape.blocks,
                                           multiply_adds(model), shipped.purpose));
                }
                return success;
            }};
}

}  // namespace texup::cli
