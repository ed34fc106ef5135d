#include "config.hpp"

#include <regex>

#include "base/text.hpp"

namespace texup::cli {

std::vector<CLI::ConfigItem> ConfigFile::from_config(std::istream& input) const {
    // Split here, because CLI11 would cut a glob at its dots.
    static const std::regex heading(R"(\s*\[\s*["']?(.*?)["']?\s*\]\s*(?:[#;].*)?)");
    const std::vector<CLI::App*> chosen = app_.get_subcommands();
    const std::string command = chosen.empty() ? "" : chosen[0]->get_name();
    std::vector<std::pair<std::string, std::string>> sections{{command, ""}};
    std::istringstream lines(decoded_text(std::string(std::istreambuf_iterator<char>(input), {})));
    for (std::string line; std::getline(lines, line);) {
        if (std::smatch match; std::regex_match(line, match, heading)) {
            sections.emplace_back(match[1], "");
        } else {
            sections.back().second += line + "\n";
        }
    }
    std::vector<CLI::ConfigItem> options;
    globs_.clear();
    for (const auto& section : sections) {
        std::istringstream body(section.second);
        std::vector<CLI::ConfigItem> entries = ConfigBase::from_config(body);
        for (CLI::ConfigItem& item : entries) {
            std::ranges::replace(item.name, '_', '-');
            item.parents = {command};
        }
        if (section.first == command) {
            options.insert(options.end(), entries.begin(), entries.end());
        } else if (app_.get_subcommands([&](const CLI::App* other) { return other->get_name() == section.first; })
                       .empty()) {
            globs_.push_back({section.first, entries});
        }
    }
    return options;
}

}  // namespace texup::cli
