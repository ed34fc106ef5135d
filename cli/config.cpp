#include "config.hpp"

#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"

namespace texup::cli {

// Comments and sections are found here: CLI11 would cut a quoted value at a # and a glob at its dots.
ConfigFile::ConfigFile(const CLI::App& app) : app_(app) { comment('\1'); }

std::vector<CLI::ConfigItem> ConfigFile::from_config(std::istream& input) const {
    static const std::regex uncommented(R"(^(?:[^#"']|"[^"]*"|'[^']*'|["'])*)"),
        heading(R"(\s*\[\s*(["']?)(.*?)\1\s*\]\s*(?:;.*)?)");
    const std::vector<CLI::App*> chosen = app_.get_subcommands();
    const std::string command = chosen.empty() ? "" : chosen[0]->get_name();
    const auto takes_options = [&](const std::string& name) {
        return !app_.get_subcommands([&](const CLI::App* other) {
                        return other->get_name() == name && other->get_options().size() > 1;
                    })
                    .empty();
    };
    std::vector<CLI::ConfigItem> options, of_another_command, *section = &options;
    globs_.clear();
    std::istringstream lines(decoded_text(std::string(std::istreambuf_iterator<char>(input), {})));
    std::string entry;
    for (std::string line; std::getline(lines, line);) {
        std::smatch match;
        std::regex_search(line, match, uncommented);
        entry += match.str() + " ";
        if (std::regex_match(entry, match, heading)) {
            if (match[1].length() == 0 && takes_options(match[2])) {
                section = match[2] == command ? &options : &of_another_command;
            } else {
                section = &globs_.emplace_back(Section{match[2], {}}).items;
            }
        } else if (std::ranges::count(entry, '[') > std::ranges::count(entry, ']') && lines.peek() != EOF) {
            continue;  // a list goes on
        } else {
            std::istringstream text(std::regex_replace(entry, std::regex(R"(,\s*\]\s*$)"), "]"));
            for (CLI::ConfigItem& item : ConfigBase::from_config(text)) {
                std::ranges::replace(item.name, '_', '-');
                item.parents = {command};
                section->push_back(item);
            }
        }
        entry.clear();
    }
    for (const CLI::ConfigItem& item : options) {
        if (!chosen.empty() && !chosen[0]->get_option_no_throw("--" + item.name))
            fail<UsageError>("--config: '{}' is no option of {}", item.name, command);
    }
    // A file may serve several commands, but a section that is meant for this one must not pass unheeded.
    const CLI::App& upscale = *app_.get_subcommand("upscale");
    for (const Section& glob : globs_) {
        for (const CLI::ConfigItem& item : glob.items) {
            const std::string name = "--" + item.name;
            if (chosen.empty() || chosen[0] == &upscale) continue;
            if (chosen[0]->get_option_no_throw(name) || (item.name != "skip" && !upscale.get_option_no_throw(name)))
                fail<UsageError>("--config, section [{}]: {} takes '{}' for all files, and not in a section", glob.glob,
                                 command, item.name);
        }
    }
    return options;
}

}  // namespace texup::cli
