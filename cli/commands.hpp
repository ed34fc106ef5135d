#pragma once

#include <CLI/CLI.hpp>

#include "base/file.hpp"
#include "base/glob.hpp"
#include "base/names.hpp"
#include "metrics/lpips.hpp"

namespace texup::cli {

enum ExitCode { success = 0, failure = 1, wrong_usage = 2 };

// A subcommand, and what runs once all options are parsed.
struct Command {
    CLI::App* app;
    std::function<ExitCode()> run;
};

class ConfigFile;

// Of the whole process. Options change it before any work starts.
Context& process_context();

Command add_upscale(CLI::App& app, const ConfigFile& config);
Command add_temporal(CLI::App& app);
Command add_compare(CLI::App& app);
Command add_evaluate(CLI::App& app);
Command add_train(CLI::App& app);
Command add_models(CLI::App& app);
Command add_devices(CLI::App& app);
Command add_export(CLI::App& app);
Command add_preview(CLI::App& app);
Command add_completion(CLI::App& app);
Command add_manual(CLI::App& app);

// An option whose text goes through `parse`, which throws if it is wrong.
CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& type, const std::string& help,
                        const std::function<void(const std::string&)>& parse);

// The same for one that may be repeated. With `split`, commas separate values too.
CLI::Option* add_repeated(CLI::App& app, const std::string& name, const std::string& type, const std::string& help,
                          bool split, const std::function<void(const std::string&)>& parse);

template <Named E, class Target>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Target& target, const std::string& help) {
    return add_parsed(app, name, all_names<E>(), help,
                      [&target](const std::string& text) { target = from_name<E>(text); });
}

template <class T>
CLI::Option* add_number(CLI::App& app, const std::string& name, T& target, double low, double high,
                        const std::string& help) {
    constexpr bool whole = std::is_integral_v<T>;
    return add_parsed(app, name, whole ? "N" : "X", help, [&target, low, high](const std::string& text) {
        target = static_cast<T>(parse_number(text, low, high, whole));
    });
}

void add_paths(CLI::App& app, const std::string& name, std::vector<Path>& paths, const std::string& help);
CLI::Option* add_path(CLI::App& app, const std::string& name, Path& path, const std::string& type,
                      const std::string& help);
void add_globs(CLI::App& app, const std::string& name, std::vector<Glob>& globs, const std::string& help);
void add_overwrite(CLI::App& app, Existing& existing, const std::string& help);
void add_threads(CLI::App& app);
void add_lpips(CLI::App& app, Path& weights);

constexpr const char* how_to_get_lpips =
    "name its weights with --lpips FILE or TEXUP_LPIPS; 'texup-make-lpips FILE' makes them";

}  // namespace texup::cli
