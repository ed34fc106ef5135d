#include "help.hpp"

#include "base/text.hpp"

namespace texup::cli {
namespace {

// In the order in which they are shown. The options that no task lists come first.
const std::vector<std::pair<std::string, std::string>> tasks{
    {"Size", "scale size max-size"},
    {"Look", "model filter denoise anchor method methods reduce sharpen"},
    {"What the texture holds", "kind alpha edge cells key"},
    {"The network", "form window width blocks base"},
    {"Training",
     "recipe from start validation loss perceptual grid optimizer schedule rate gain steps lead batch crop seed"},
    {"Orbits", "orbit turn"},
    {"Gates", "min- max- baseline tolerance"},
    {"Output", "output overwrite format depth dds-format quality mips keep-palette drop references glsl hlsl"},
    {"Choosing files", "include exclude copy-other packs files-from shard layer jitter"},
    {"Reports", "dry-run metrics lpips json junit html diff verbose quiet evaluate"},
    {"The machine", "device threads max-side"}};

// A whole name outranks the start of one.
size_t task_of(const CLI::Option& option) {
    const std::string name = option.get_lnames().empty() ? "?" : option.get_lnames()[0];
    for (const std::string& key : {name, name.substr(0, 4)}) {
        for (size_t i = 0; i < tasks.size(); ++i) {
            if ((" " + tasks[i].second + " ").find(" " + key + " ") != std::string::npos) return i + 1;
        }
    }
    return 0;
}

std::string entry(const std::string& name, const std::string& text) {
    constexpr size_t column = 28, width = 100;
    std::string lines = "  " + name;
    size_t used = lines.size() + 2 > column ? width : lines.size();
    for (const std::string& word : CLI::detail::split(text, ' ')) {
        if (used + 1 + word.size() > width) lines += "\n", used = 0;
        const size_t gap = used < column ? column - used : 1;
        lines += std::string(gap, ' ') + word;
        used += gap + word.size();
    }
    return lines + "\n";
}

std::vector<std::string> long_names(const CLI::App& app) {
    std::vector<std::string> all;
    for (const CLI::App* own = &app; own; own = own->get_parent()) {
        for (const CLI::Option* option : own->get_options()) {
            for (const std::string& name : option->get_lnames()) all.push_back("--" + name);
        }
    }
    return all;
}

}  // namespace

std::string help_of(const CLI::App& app) {
    std::string usage = app.get_parent() ? "texup " + app.get_name() : "texup [COMMAND]", commands;
    std::vector<std::string> sections(tasks.size() + 1);
    for (const CLI::Option* option : app.get_options()) {
        const std::string name = option->get_name(true, true),
                          type = option->get_expected_max() > 0 ? " " + option->get_type_name() : "";
        if (option->get_positional()) usage += " " + name + (option->get_expected_max() > 1 ? "..." : "");
        sections[task_of(*option)] += entry(name + (option->get_positional() ? "" : type), option->get_description());
    }
    for (const CLI::App* command : commands_of(app)) commands += entry(command->get_name(), command->get_description());
    std::string text = fmt::format("{}\n\n{}.\nUsage: {} [OPTIONS]\n\n{}", app.get_footer(), app.get_description(),
                                   usage, sections[0]);
    for (size_t i = 0; i < tasks.size(); ++i)
        text += sections[i + 1].empty() ? "" : "\n" + tasks[i].first + ":\n" + sections[i + 1];
    return commands.empty() ? text : text + "\nCommands:\n" + commands;
}

std::vector<const CLI::App*> commands_of(const CLI::App& app) {
    return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

void name_the_command(const CLI::App& app, std::vector<std::string>& words) {
    std::vector<std::string> known;
    for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
    if (!words.empty() && words[0] == "help") {
        words.erase(words.begin());
        words.emplace_back("--help");
    }
    // Only --config and its value may come before a command.
    const size_t first = words.empty() || !words[0].starts_with("--config") ? 0 : words[0] == "--config" ? 2 : 1;
    if (first >= words.size() || std::ranges::count(known, words[first]) > 0) return;
    const auto is_path = [](const std::string& word) {
        std::error_code absent;
        return !word.starts_with('-') &&
               (exists(Path(word), absent) || word.find_first_of("./\\") != std::string::npos);
    };
    if (words[first].starts_with('-') &&
        std::none_of(words.begin() + static_cast<ptrdiff_t>(first), words.end(), is_path))
        return;
    if (!words[first].starts_with('-') && !is_path(words[first]))
        fail<UsageError>("'{}' is no command, file or folder{}; --help lists the commands", words[first],
                         did_you_mean(words[first], known));
    words.insert(words.begin(), "upscale");
}

std::string explanation(const CLI::App& app, const CLI::ParseError& error) {
    const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
    const std::string help =
        fmt::format("'texup {}--help' shows the usage", &command == &app ? "" : command.get_name() + " ");
    for (const std::string& word : app.remaining(true)) {
        const std::string name = word.substr(0, word.find('='));
        if (word.starts_with('-'))
            return fmt::format("{} is no option{}; {}", name, did_you_mean(name, long_names(command)), help);
    }
    const std::string said = error.what(), option = said.substr(0, said.find(':'));
    if (error.get_name() == "ArgumentMismatch")
        return fmt::format("{} {}; {}", option, said.ends_with("missing") ? "needs a value" : "is given too often",
                           help);
    if (error.get_name() == "FileError")
        return fmt::format("{}: cannot read it; --config takes a TOML or INI file",
                           said.substr(0, said.rfind(" was ")));
    return fmt::format("{}; {}", said, help);
}

}  // namespace texup::cli
