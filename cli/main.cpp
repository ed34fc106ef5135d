#include <csignal>

#include "base/parallel.hpp"
#include "commands.hpp"
#include "config.hpp"
#include "console.hpp"
#include "help.hpp"
#include "network/dispatch.hpp"

namespace texup::cli {
namespace {

volatile std::sig_atomic_t caught_signal = 0;
std::atomic<bool> stop_requested = false;

// The first signal unwinds, which removes temporary files and saves a checkpoint. A second ends the process at once.
void on_signal(int number) {
    caught_signal = number;
    std::signal(number, SIG_DFL);
    stop_requested = true;
}

// CLI11 takes "[ui]" for a list, and loses a subcommand's paths after "--".
std::vector<std::string> words_of(const CLI::App& app, std::span<char*> arguments) {
    std::vector<std::string> words;
    bool paths_only = false;
    for (const std::string word : arguments) {
        if (word == "--" && !std::exchange(paths_only, true)) continue;
        const bool is_value = !words.empty() && words.back().starts_with('-');
        std::error_code absent;
        const bool looks_like_a_list =
            word.starts_with('[') && word.ends_with(']') && (!is_value || exists(Path(word), absent));
        words.push_back((paths_only && word.starts_with('-')) || looks_like_a_list ? "./" + word : word);
    }
    name_the_command(app, words);
    return {words.rbegin(), words.rend()};
}

ExitCode run(int count, char** arguments) {
    CLI::App app("Upscale textures with a small neural network", "texup");
    app.allow_windows_style_options(false);  // a path may start with a slash there too
    const auto config = std::make_shared<ConfigFile>(app);
    app.config_formatter(config)
        ->allow_config_extras(CLI::config_extras_mode::error)
        ->fallthrough()
        ->require_subcommand(0, 1);
    app.set_config("--config", "", "Take a command's options from a TOML or INI file")->type_name("FILE");
    app.set_version_flag("--version", fmt::format("texup {} ({})", TEXUP_VERSION, active_kernels().name));
    const std::array commands{add_upscale(app, *config), add_temporal(app), add_compare(app),
                              add_evaluate(app),         add_train(app),    add_preview(app),
                              add_export(app),           add_models(app),   add_devices(app),
                              add_completion(app),       add_manual(app)};
    app.footer(R"(Examples:
  texup rock.png               writes rock_2x.png; upscale is the default command
  texup assets --scale 4       mirrors a folder as assets_4x
  texup help upscale           lists a command's options)");
    try {
        app.parse(words_of(app, {arguments + 1, arguments + count}));
    } catch (const CLI::CallForHelp&) {
        std::cout << help_of(app.get_subcommands().empty() ? app : *app.get_subcommands()[0]);
        return success;
    } catch (const CLI::Success& request) {
        app.exit(request);
        return success;
    } catch (const CLI::ParseError& error) {
        fail<UsageError>("{}", explanation(app, error));
    }
    for (const Command& command : commands) {
        if (command.app->parsed()) return command.run();
    }
    fail<UsageError>("name a texture or a folder, as in 'texup rock.png'; --help lists the commands");
}

ExitCode run_and_report(int count, char** arguments) {
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, on_signal);
    try {
        prepare_process();
        process_context().stop = &stop_requested;
        const ContextScope scope(process_context());
        const ExitCode code = run(count, arguments);
        if (!std::cout.flush()) fail("cannot write to standard output");
        if (caught_signal == 0) return code;
    } catch (const UsageError& error) {
        print_error(error.what());
        return wrong_usage;
    } catch (const std::exception& error) {
        print_error(error.what());
    } catch (const Interrupted&) {
        print_error("interrupted");
    }
    // So that a shell's loop stops too.
    if (caught_signal != 0) end_by_signal(caught_signal);
    return failure;
}

}  // namespace
}  // namespace texup::cli

int main(int count, char** arguments) { return texup::end_process(texup::cli::run_and_report(count, arguments)); }
