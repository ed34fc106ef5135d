#pragma once

#include "batch/plan.hpp"
#include "commands.hpp"
#include "config.hpp"

namespace texup::cli {

// The options that may differ from file to file. They add to `changes`, to be made once the usage is known to be right.
using Change = std::function<void(Choices&)>;
void add_choices(CLI::App& app, std::vector<Change>& changes);

// A glob's section takes the same options, and `skip`.
Rule rule_from(const ConfigFile::Section& section, Choices trial);

void apply_to_all_files(const std::vector<Change>& changes, Choices& choices);

}  // namespace texup::cli
