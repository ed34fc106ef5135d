#pragma once

#include <CLI/CLI.hpp>

namespace texup::cli {

// CLI11's TOML or INI, where keys outside any section belong to the subcommand being run, and a section is a glob
// unless it is a subcommand's bare name.
class ConfigFile : public CLI::ConfigBase {
public:
    struct Section {
        std::string glob;
        std::vector<CLI::ConfigItem> items;
    };

    explicit ConfigFile(const CLI::App& app);

    std::vector<CLI::ConfigItem> from_config(std::istream& input) const override;

    const std::vector<Section>& globs() const { return globs_; }

private:
    const CLI::App& app_;
    mutable std::vector<Section> globs_;  // CLI11 reads through a const reference
};

}  // namespace texup::cli
