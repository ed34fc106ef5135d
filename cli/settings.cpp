#include "settings.hpp"

#include <regex>

namespace texup::cli {
namespace {

template <Named E>
std::optional<E> unless(const std::string& text, const char* automatic) {
    try {
        return text == automatic ? std::nullopt : std::optional(from_name<E>(text));
    } catch (const Error&) {
        fail("'{}' is not one of {}|{}", text, automatic, all_names<E>());
    }
}

template <Named E>
void add_optional(CLI::App& app, const std::string& name, std::optional<E>& target, const char* automatic,
                  const std::string& help) {
    add_parsed(app, name, automatic + ("|" + all_names<E>()), help,
               [&target, automatic](const std::string& text) { target = unless<E>(text, automatic); });
}

Key parse_key(const std::string& text) {
    static const std::regex hexadecimal("(?:#|0x)?([0-9a-f]{2})([0-9a-f]{2})([0-9a-f]{2})"),
        decimal(R"((\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3}))");
    static const std::map<std::string, Key> named{{"magenta", {255, 0, 255}}, {"cyan", {0, 255, 255}},
                                                  {"green", {0, 255, 0}},     {"blue", {0, 0, 255}},
                                                  {"black", {0, 0, 0}},       {"white", {255, 255, 255}}};
    const std::string lower = lower_case(text);
    if (named.contains(lower)) return named.at(lower);
    std::smatch match;
    const bool is_hexadecimal = std::regex_match(lower, match, hexadecimal);
    if (!is_hexadecimal && !std::regex_match(lower, match, decimal))
        fail("'{}' is not a colour such as ff00ff, 255,0,255 or magenta", text);
    Key key;
    for (size_t c = 0; c < 3; ++c)
        key[c] = static_cast<uint8_t>(is_hexadecimal ? std::stoi(match[c + 1], nullptr, 16)
                                                     : parse_number(match[c + 1], 0, 255, true));
    return key;
}

}  // namespace

void add_settings(CLI::App& app, Settings& settings, std::string& model) {
    app.add_option("--model", model,
                   "A model from 'texup models', or a model file (default: the one that suits the texture)")
        ->type_name("NAME|FILE");
    add_optional(app, "--filter", settings.filter, "neural", "The network, or a classic filter (default: neural)");
    add_optional(app, "--kind", settings.kind, "auto", "What the texture holds (default: auto)");
    add_parsed(app, "--edge", "auto|" + all_names<Edge>(),
               "What lies beyond the border; X,Y gives one for each axis (default: auto)",
               [&](const std::string& text) {
                   const size_t comma = text.find(',');
                   settings.edge_x = unless<Edge>(text.substr(0, comma), "auto");
                   settings.edge_y = unless<Edge>(text.substr(comma + 1), "auto");
               })
        ->join(',');
    add_optional(app, "--alpha", settings.alpha, "auto",
                 "Whether alpha cuts the colour out, or is a channel like the others (default: auto)");
    add_parsed(app, "--key", "COLOR", "A colour that stands for transparent: ff00ff, 255,0,255 or magenta",
               [&](const std::string& text) { settings.key = parse_key(text); })
        ->join(',');
}

Rule rule_from(const ConfigFile::Section& section) {
    Rule rule{Glob(section.glob)};
    std::string model;
    CLI::App options;
    add_settings(options, rule.settings, model);
    options.add_option_function<bool>("--skip", [&](bool skip) { rule.skip = skip; });
    std::vector<std::string> arguments;
    for (const CLI::ConfigItem& item : section.items)
        arguments.push_back("--" + item.name + "=" + CLI::detail::join(item.inputs));
    try {
        options.parse(arguments);
    } catch (const std::runtime_error& error) {
        fail<UsageError>("--config, section [{}]: {}", section.glob, error.what());
    }
    if (!model.empty()) rule.settings.model = named_model(model);
    return rule;
}

}  // namespace texup::cli
