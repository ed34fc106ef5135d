#pragma once

#include "commands.hpp"

// What guides a user who does not know the command line yet.
namespace texup::cli {

// Examples first, and then the options by task.
std::string help_of(const CLI::App& app);

// Those that the help shows.
std::vector<const CLI::App*> commands_of(const CLI::App& app);

// Turns "help X" into "X --help", and puts "upscale" before a path. Fails for a mistyped command.
void name_the_command(const CLI::App& app, std::vector<std::string>& words);

// With a guess at what was meant.
std::string explanation(const CLI::App& app, const CLI::ParseError& error);

}  // namespace texup::cli
