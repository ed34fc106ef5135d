#pragma once

#include "batch/options.hpp"
#include "commands.hpp"
#include "config.hpp"

namespace texup::cli {

// Each adds to `changes`, in the order of the table, to be made once the usage is known to be right.
template <class Target>
void add_options(CLI::App& app, const std::vector<Option<Target>>& options, std::vector<Change<Target>>& changes) {
    for (const Option<Target>& option : options) {
        const auto parse = [&changes, own = option.parse](const std::string& text) { changes.push_back(own(text)); };
        const std::string name = "--" + option.name;
        if (option.type.empty()) {
            app.add_flag_callback(
                name, [parse] { parse("true"); }, option.help);
        } else if (option.repeats) {
            add_repeated(app, name, option.type, option.help, option.type != "GLOB", parse);
        } else if (CLI::Option* added = add_parsed(app, name, option.type, option.help, parse);
                   name == "--edge" || name == "--key") {
            added->join(',');  // a configuration file splits a value at its commas
        }
    }
}

// A glob's section takes the options that may differ from file to file, and `skip`. It is tried on `trial`.
Rule rule_from(const ConfigFile::Section& section, Choices trial);

}  // namespace texup::cli
