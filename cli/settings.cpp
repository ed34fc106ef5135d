#include "settings.hpp"

namespace texup::cli {

Rule rule_from(const ConfigFile::Section& section, Choices trial) {
    Rule rule{Glob(section.glob)};
    if (rule.glob.is_negated())
        fail<UsageError>("--config, section [{}]: a section cannot be negated; undo it in a later one", section.glob);
    CLI::App options;
    add_options(options, choice_options(), rule.changes);
    options.add_option_function<bool>(
        "--skip", [&](bool skip) { rule.changes.emplace_back([skip](Choices& choices) { choices.skip = skip; }); });
    std::vector<std::string> arguments;
    for (const CLI::ConfigItem& item : section.items)
        arguments.push_back("--" + item.name + "=" + CLI::detail::join(item.inputs));
    try {
        options.parse(arguments);
    } catch (const std::runtime_error& error) {
        fail<UsageError>("--config, section [{}]: {}", section.glob, error.what());
    }
    // A wrong model is an error even if no file matches.
    for (const Change<Choices>& change : rule.changes) change(trial);
    return rule;
}

}  // namespace texup::cli
