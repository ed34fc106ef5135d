#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/names.hpp"

namespace texup {

template <class Target>
using Change = std::function<void(Target&)>;

// One of the command's options, which a configuration file and the library take by the same name.
template <class Target>
struct Option {
    std::string name;
    std::string type;  // of its value, for the help; empty for a switch, whose value is "true"
    std::string help;

    // Fails for a wrong value. What is slow, such as loading a model, waits for the change to be made.
    std::function<Change<Target>(const std::string& value)> parse;
    bool repeats = false;
};

// The same option, for a part of a larger whole.
template <class Whole, class Part>
Option<Whole> option_within(Part Whole::*part, const Option<Part>& option) {
    const auto parse = [part, own = option.parse](const std::string& value) -> Change<Whole> {
        return [part, change = own(value)](Whole& whole) { change(whole.*part); };
    };
    return {option.name, option.type, option.help, parse, option.repeats};
}

template <class Target, class Member, class Value>
Change<Target> setting(Member Target::*member, Value value) {
    return [=](Target& target) { target.*member = value; };
}

// For a caller that has no command line: each flag is an option's name and its value.
template <class Target>
void apply_options(const std::vector<Option<Target>>& options,
                   const std::vector<std::pair<std::string, std::string>>& flags, Target& target) {
    std::multimap<const Option<Target>*, Change<Target>> changes;  // in the order of the table
    for (const auto& [name, value] : flags) {
        const auto option = std::ranges::find(options, name, &Option<Target>::name);
        if (option == options.end()) {
            std::vector<std::string> known(options.size());
            std::ranges::transform(options, known.begin(), &Option<Target>::name);
            fail<UsageError>("'{}' is no option here{}", name, did_you_mean(name, known));
        }
        try {
            changes.emplace(&*option, option->parse(value));
        } catch (const Error& error) {
            fail<UsageError>("{}: {}", name, error.what());
        }
    }
    for (const auto& [option, change] : changes) change(target);
}

}  // namespace texup
