#pragma once

#include "batch/plan.hpp"
#include "commands.hpp"
#include "config.hpp"

namespace texup::cli {

// The options that say how a texture is treated. `model` gets the name, to load once the usage is known to be right.
void add_settings(CLI::App& app, Settings& settings, std::string& model);

// A glob's section takes the same options, and `skip`.
Rule rule_from(const ConfigFile::Section& section);

}  // namespace texup::cli
