// Completions are made from the options themselves, so that they cannot fall behind.
#include <fmt/format.h>

#include "help.hpp"
#include "network/model_file.hpp"

namespace texup::cli {
namespace {

struct Flag {
    std::string name;
    bool takes_value;
    std::string choices;  // between spaces; empty for a file or a number
    bool takes_file;
};

std::vector<Flag> flags_of(const CLI::App& command) {
    std::vector<Flag> flags{{"config", true, "", true}};
    for (const CLI::Option* option :
         command.get_options([](const CLI::Option* other) { return !other->get_lnames().empty(); })) {
        const std::string type = option->get_type_name();
        std::string choices = type.find('|') == std::string::npos || type == "NAME|FILE" ? "" : type;
        std::ranges::replace(choices, '|', ' ');
        for (const ShippedModel& model : shipped_models())
            choices += type == "NAME|FILE" ? fmt::format("{} ", model.name) : "";
        flags.push_back({option->get_lnames()[0], option->get_expected_max() > 0, choices,
                         type.ends_with("FILE") || type == "PATH"});
    }
    return flags;
}

std::string for_bash(const CLI::App& app) {
    std::string names, cases;
    for (const CLI::App* command : commands_of(app)) {
        names += command->get_name() + " ";
        std::string all;
        for (const Flag& flag : flags_of(*command)) {
            all += "--" + flag.name + " ";
            if (!flag.choices.empty())
                cases +=
                    fmt::format("        {}:--{}:*) words='{}' ;;\n", command->get_name(), flag.name, flag.choices);
        }
        cases += fmt::format("        {}:*:-*) words='{}' ;;\n", command->get_name(), all);
    }
    return fmt::format(R"(_texup() {{
    local words=
    case "${{COMP_WORDS[1]}}:$3:$2" in
{}    esac
    [ "$COMP_CWORD" = 1 ] && words='{}--help --version'
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _texup texup
)",
                       cases, names);
}

std::string for_zsh(const CLI::App& app) {
    std::string names, cases;
    for (const CLI::App* command : commands_of(app)) {
        names += command->get_name() + " ";
        cases += "    " + command->get_name() + ") _arguments";
        for (const Flag& flag : flags_of(*command)) {
            const std::string action = flag.takes_file        ? "{compadd " + flag.choices + "; _files}"
                                       : flag.choices.empty() ? " "
                                                              : "(" + flag.choices + ")";
            cases += " '*--" + flag.name + (flag.takes_value ? "=:value:" + action : "") + "'";
        }
        cases += " '*:file:_files' ;;\n";
    }
    return fmt::format(
        "#compdef texup\nif (( CURRENT == 2 )); then\n    compadd {}\n    return\nfi\nshift words\n(( CURRENT-- "
        "))\ncase $words[1] in\n{}esac\n",
        names, cases);
}

std::string for_fish(const CLI::App& app) {
    std::string text;
    for (const CLI::App* command : commands_of(app)) {
        text += fmt::format("complete -c texup -n __fish_use_subcommand -f -a {} -d \"{}\"\n", command->get_name(),
                            command->get_description());
        for (const Flag& flag : flags_of(*command)) {
            text += fmt::format("complete -c texup -n '__fish_seen_subcommand_from {}' -l {}{}{}\n",
                                command->get_name(), flag.name,
                                flag.takes_file    ? " -r"
                                : flag.takes_value ? " -x"
                                                   : "",
                                flag.choices.empty() ? "" : " -a '" + flag.choices + "'");
        }
    }
    return text;
}

}  // namespace

Command add_completion(CLI::App& app) {
    CLI::App* command = app.add_subcommand("completion", "Print a completion script for a shell");
    CLI::Option* shell = command->add_option("SHELL")
                             ->description("The shell")
                             ->required()
                             ->check(CLI::IsMember({"bash", "zsh", "fish"}));
    command->footer(R"(Examples:
  source <(texup completion bash)
  texup completion zsh > ~/.zfunc/_texup
  texup completion fish | source)");
    return {command, [&app, shell] {
                const std::string name = shell->results()[0];
                std::cout << (name == "bash" ? for_bash(app) : name == "zsh" ? for_zsh(app) : for_fish(app));
                return success;
            }};
}

}  // namespace texup::cli
