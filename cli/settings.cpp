#include "settings.hpp"

#include <regex>

#include "io/write.hpp"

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

// "N", or "WxH".
Size parse_size(const std::string& text) {
    static const std::regex form("([^xX*]+?)(?: *(?:[xX*]|×) *(.+))?");
    std::smatch match;
    if (!std::regex_match(text, match, form)) fail("'{}' is not a size such as 2048 or 2048x1024", text);
    const auto side = [&](size_t i) { return static_cast<int>(parse_number(match[i], 1, Sizing::max_side, true)); };
    return {side(1), match[2].matched ? side(2) : 0};
}

template <class Member, class Value>
Change setting(Member member, Value value) {
    return [=](Choices& choices) { choices.settings.*member = value; };
}

struct ChoiceOption {
    std::string name, type, help;
    std::function<Change(const std::string&)> parse;
};

template <Named E>
ChoiceOption optional_choice(const char* name, std::optional<E> Settings::*member, const char* automatic,
                             const char* help) {
    return {name, automatic + ("|" + all_names<E>()), help,
            [=](const std::string& text) { return setting(member, unless<E>(text, automatic)); }};
}

Change parse_scale(const std::string& text) {
    const bool as_in_names = text.size() > 1 && lower_case(text).ends_with('x');
    const double scale = parse_number(text.substr(0, text.size() - as_in_names), 1, Sizing::max_scale, false);
    return [=](Choices& choices) { choices.settings.sizing.scale = scale; };
}

Change parse_format(const std::string& text) {
    const std::string extension = text == "auto" ? "" : "." + lower_case(text.substr(text.starts_with('.') ? 1 : 0));
    if (!extension.empty()) writable_format("*" + extension);
    return [=](Choices& choices) { choices.extension = extension; };
}

Change parse_model(const std::string& text) {
    // Loaded once, when a file first needs it.
    return [text, model = std::make_shared<std::shared_ptr<const NamedModel>>()](Choices& choices) {
        if (!*model && text != "auto") *model = named_model(text, choices.settings.on_gpu);
        choices.settings.model = *model;
        choices.settings.model_for_all = *model && (*model)->onnx();
        choices.settings.filter.reset();
    };
}

Change parse_denoise(const std::string& text) {
    if (text == "auto") return setting(&Settings::compression, std::nullopt);
    if (text == "off" || text == "bc1") return setting(&Settings::compression, Compression{.blocks = text == "bc1"});
    try {
        return setting(&Settings::compression, usual_jpeg(static_cast<int>(parse_number(text, 1, 100, true))));
    } catch (const Error&) {
        fail("'{}' is not auto, off, bc1, or a JPEG quality from 1 to 100", text);
    }
}

// "N" is a square.
Change parse_cells(const std::string& text) {
    if (text == "auto") return setting(&Settings::cells, std::nullopt);
    const Size size = parse_size(text);
    return setting(&Settings::cells, Size{size.width, size.height > 0 ? size.height : size.width});
}

Change parse_edges(const std::string& text) {
    const size_t comma = text.find(',');
    return [x = unless<Edge>(text.substr(0, comma), "auto"),
            y = unless<Edge>(text.substr(comma + 1), "auto")](Choices& choices) {
        choices.settings.edge_x = x;
        choices.settings.edge_y = y;
    };
}

// Where one changes what another does, the later one wins.
std::vector<ChoiceOption> choice_options() {
    using Text = const std::string&;
    return {
        {"scale", "X", "How much larger, from 1 to 16 (default: 2, or an ONNX model's own)", parse_scale},
        {"size", "N|WxH", "Bring the longer side to N, or the size to WxH; with --scale, the smaller result holds",
         [](Text text) -> Change {
             const std::optional<Size> size = text == "auto" ? std::nullopt : std::optional(parse_size(text));
             return [=](Choices& choices) { choices.settings.sizing.size = size; };
         }},
        {"format", writable_extensions(), "Convert to this format", parse_format},
        {"model", "NAME|FILE",
         "A model from 'texup models', a model file, or an ONNX upscaler (default: the one that suits the texture)",
         parse_model},
        optional_choice("filter", &Settings::filter, "neural", "The network, or a classic filter (default: neural)"),
        optional_choice("kind", &Settings::kind, "auto", "What the texture holds (default: auto)"),
        {"edge", "auto|" + all_names<Edge>(),
         "What lies beyond the border; X,Y gives one for each axis (default: auto)", parse_edges},
        optional_choice("alpha", &Settings::alpha, "auto",
                        "Whether alpha cuts the colour out, or is a channel like the others (default: auto)"),
        {"denoise", "auto|off|bc1|QUALITY",
         "The compression that the pixels once went through (default: what the file says)", parse_denoise},
        {"anchor", "X",
         "From 0 to 1: how firmly the result keeps the source's colours (default: 1 for best and ONNX models, else 0)",
         [](Text text) { return setting(&Settings::anchor, static_cast<float>(parse_number(text, 0, 1, false))); }},
        {"cells", "WxH", "Enlarge each cell of a sprite sheet or tile set alone", parse_cells},
        {"key", "COLOR", "A colour that stands for transparent: ff00ff, 255,0,255 or magenta",
         [](Text text) { return setting(&Settings::key, parse_key(text)); }}};
}

}  // namespace

void add_choices(CLI::App& app, std::vector<Change>& changes) {
    for (const ChoiceOption& option : choice_options()) {
        CLI::Option* added =
            add_parsed(app, "--" + option.name, option.type, option.help,
                       [&changes, parse = option.parse](const std::string& text) { changes.push_back(parse(text)); });
        // A configuration file splits a value at its commas.
        if (option.name == "edge" || option.name == "key") added->join(',');
    }
}

void apply_to_all_files(const std::vector<Change>& changes, Choices& choices) {
    for (const Change& change : changes) change(choices);
    Settings& settings = choices.settings;
    settings.model_for_all = false;  // only a section can say that
    if (settings.model && settings.model->onnx()) settings.sizing.usual = settings.model->onnx()->traits().scale;
}

Rule rule_from(const ConfigFile::Section& section, Choices trial) {
    Rule rule{Glob(section.glob)};
    if (rule.glob.is_negated())
        fail<UsageError>("--config, section [{}]: a section cannot be negated; undo it in a later one", section.glob);
    CLI::App options;
    add_choices(options, rule.changes);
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
    for (const Change& change : rule.changes) change(trial);
    return rule;
}

}  // namespace texup::cli
