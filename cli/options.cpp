#include "base/parallel.hpp"
#include "commands.hpp"

namespace texup::cli {
namespace {

void parse_as(const std::string& name, const std::string& text, const std::function<void(const std::string&)>& parse) {
    try {
        parse(text);
    } catch (const Error& error) {
        fail<UsageError>("{}: {}", name, error.what());
    }
}

}  // namespace

Context& process_context() {
    static Context context;
    return context;
}

CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& type, const std::string& help,
                        const std::function<void(const std::string&)>& parse) {
    return app
        .add_option_function<std::string>(
            name, [=](const std::string& text) { parse_as(name, text, parse); }, help)
        ->type_name(type);
}

CLI::Option* add_repeated(CLI::App& app, const std::string& name, const std::string& type, const std::string& help,
                          bool split, const std::function<void(const std::string&)>& parse) {
    const auto parse_all = [=](const CLI::results_t& texts) {
        for (const std::string& text : texts) parse_as(name, text, parse);
        return true;
    };
    return app.add_option(name, parse_all, help)->type_name(type)->take_all()->delimiter(split ? ',' : '\0');
}

void add_paths(CLI::App& app, const std::string& name, std::vector<Path>& paths, const std::string& help) {
    add_repeated(
        app, name, "PATH", help, false,
        [&paths](const std::string& text) { std::ranges::copy(paths_typed_as(text), std::back_inserter(paths)); })
        ->expected(0, -1)
        ->allow_extra_args();
}

CLI::Option* add_path(CLI::App& app, const std::string& name, Path& path, const std::string& type,
                      const std::string& help) {
    return add_parsed(app, name, type, help, [&path](const std::string& text) {
        if (text.empty()) fail("the path is empty");
        path = text;
    });
}

void add_globs(CLI::App& app, const std::string& name, std::vector<Glob>& globs, const std::string& help) {
    add_repeated(app, name, "GLOB", help, false, [&globs](const std::string& text) { globs.emplace_back(text); });
}

void add_overwrite(CLI::App& app, Existing& existing, const std::string& help) {
    app.add_flag_callback(
        "--overwrite", [&existing] { existing = Existing::replace; }, help);
}

void add_threads(CLI::App& app) {
    add_parsed(app, "--threads", "N", "Threads to use (default: all that this process may)",
               [](const std::string& text) { process_context().threads = parse_whole(text, 1, 1024); });
}

void add_lpips(CLI::App& app, Path& weights) {
    add_path(app, "--lpips", weights, "FILE", "LPIPS weights, made by texup-make-lpips")->envname("TEXUP_LPIPS");
}

}  // namespace texup::cli
