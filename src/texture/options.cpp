#include "texture/options.hpp"

#include <regex>

#include "gpu/gpu.hpp"

namespace texup {
namespace {

template <Named E>
std::optional<E> unless(const std::string& text, const char* automatic) {
    try {
        return text == automatic ? std::nullopt : std::optional(from_name<E>(text));
    } catch (const Error&) {
        fail_as_none_of(text, automatic + ("|" + all_names<E>()));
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
                                                     : parse_whole(match[c + 1], 0, 255));
    return key;
}

// "N", or "WxH".
Size parse_size(const std::string& text) {
    static const std::regex form("([^xX*]+?)(?: *(?:[xX*]|×) *(.+))?");
    std::smatch match;
    if (!std::regex_match(text, match, form)) fail("'{}' is not a size such as 2048 or 2048x1024", text);
    const auto side = [&](size_t i) { return parse_whole(match[i], 1, Sizing::max_side); };
    return {side(1), match[2].matched ? side(2) : 0};
}

template <Named E>
Option<Settings> optional_choice(const char* name, std::optional<E> Settings::*member, const char* automatic,
                                 const char* help) {
    return {name, automatic + ("|" + all_names<E>()), help,
            [=](const std::string& text) { return setting(member, unless<E>(text, automatic)); }};
}

Change<Settings> parse_scale(const std::string& text) {
    const bool as_in_names = text.size() > 1 && lower_case(text).ends_with('x');
    const double scale = parse_number(text.substr(0, text.size() - as_in_names), 1, Sizing::max_scale, false);
    return [=](Settings& settings) { settings.sizing.scale = scale; };
}

// It is loaded once, when a file first needs it. An ONNX model is loaded for its device, so that option comes first.
Change<Settings> parse_model(const std::string& text) {
    return [text, model = std::make_shared<std::shared_ptr<const NamedModel>>()](Settings& settings) {
        if (!*model && text != "auto") *model = named_model(text, settings.on_gpu);
        settings.model = *model;
        settings.model_for_all = *model && (*model)->onnx();
        settings.filter.reset();
    };
}

Change<Settings> parse_denoise(const std::string& text) {
    if (text == "auto") return setting(&Settings::compression, std::nullopt);
    if (text == "off" || text == "bc1") return setting(&Settings::compression, Compression{.blocks = text == "bc1"});
    try {
        return setting(&Settings::compression, usual_jpeg(parse_whole(text, 1, 100)));
    } catch (const Error&) {
        fail("'{}' is not auto, off, bc1, or a JPEG quality from 1 to 100", text);
    }
}

// "N" is a square.
Change<Settings> parse_cells(const std::string& text) {
    if (text == "auto") return setting(&Settings::cells, std::nullopt);
    const Size size = parse_size(text);
    return setting(&Settings::cells, Size{size.width, size.height > 0 ? size.height : size.width});
}

Change<Settings> parse_edges(const std::string& text) {
    const size_t comma = text.find(',');
    return [x = unless<Edge>(text.substr(0, comma), "auto"),
            y = unless<Edge>(text.substr(comma + 1), "auto")](Settings& settings) {
        settings.edge_x = x;
        settings.edge_y = y;
    };
}

}  // namespace

std::vector<Option<Settings>> texture_options() {
    using Text = const std::string&;
    return {
        {"scale", "X", "How much larger, from 1 to 16 (default: 2, or an ONNX model's own)", parse_scale},
        {"size", "N|WxH", "Bring the longer side to N, or the size to WxH; with --scale, the smaller result holds",
         [](Text text) -> Change<Settings> {
             const std::optional<Size> size = text == "auto" ? std::nullopt : std::optional(parse_size(text));
             return [=](Settings& settings) { settings.sizing.size = size; };
         }},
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

Option<Settings> device_option() {
    return {"device", "cpu|gpu", "Where the network runs (default: cpu)", [](const std::string& text) {
                if (text != "cpu" && text != "gpu") fail_as_none_of(text, "cpu|gpu");
                return setting(&Settings::on_gpu, text == "gpu");
            }};
}

std::string settle_for_all_files(Settings& settings) {
    const OnnxModel* onnx = settings.model ? settings.model->onnx() : nullptr;
    settings.model_for_all = false;  // only a section can say that
    if (onnx) settings.sizing.usual = onnx->traits().scale;
    try {
        if (settings.on_gpu) settings.gpu = about("--device gpu", [] { return std::make_shared<Gpu>(); });
    } catch (const Error& error) {
        // An ONNX model's runtime has found the GPU by itself, and does nearly all the work.
        if (!onnx) throw;
        return fmt::format("alpha, normals and data maps are enlarged on the CPU: {}", error.what());
    }
    return "";
}

}  // namespace texup
