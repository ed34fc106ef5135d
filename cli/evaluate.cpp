#include "network/model_file.hpp"
#include "scoring.hpp"

namespace texup::cli {
namespace {

struct EvaluateOptions {
    std::vector<Path> inputs;
    Filter reduce = Filter::nearest;
    double scale = 2;
    std::vector<std::string> methods, models;
    ScoringOptions scoring;
};

// Gates judge the methods that the user named, or else the default model: no useful gate would let nearest pass.
std::vector<Contender> contenders(const EvaluateOptions& options) {
    const auto filters = names(Filter{});
    std::vector<std::string> all = options.methods;
    if (all.empty()) {
        all.assign(filters.begin(), filters.end());
        for (const ShippedModel& model : shipped_models()) all.emplace_back(model.name);
    }
    all.insert(all.end(), options.models.begin(), options.models.end());
    std::vector<Contender> list;
    for (const std::string& name : all) {
        if (std::ranges::count(list, name, &Contender::name) > 0) continue;
        Contender& method = list.emplace_back(Contender{name, {}});
        method.gated = !options.models.empty() ? std::ranges::count(options.models, name) > 0
                                               : !options.methods.empty() || name == "sharp";
        if (std::ranges::count(filters, name) > 0) {
            method.settings.filter = from_name<Filter>(name);
        } else {
            method.settings.model = named_model(name);
        }
    }
    return list;
}

}  // namespace

Command add_evaluate(CLI::App& app) {
    const auto options = std::make_shared<EvaluateOptions>();
    EvaluateOptions& o = *options;
    CLI::App& command =
        *app.add_subcommand("evaluate", "Reduce full-size textures, enlarge them by every method, and score each");
    add_paths(command, "IN", o.inputs, "Files and folders");
    add_parsed(command, "--reduce", "box|bicubic|lanczos", "How to reduce (default: box)",
               [&o](const std::string& text) {
                   if (text != "box" && text != "bicubic" && text != "lanczos")
                       fail_as_none_of(text, "box|bicubic|lanczos");
                   o.reduce = text == "box" ? Filter::nearest : from_name<Filter>(text);
               });
    add_number(command, "--scale", o.scale, 1, Sizing::max_scale, "By how much to reduce and enlarge (default: 2)");
    add_repeated(command, "--methods", "NAMES",
                 "Only these filters and models, which the gates then judge (default: all, with the gates on sharp)",
                 true, [&o](const std::string& text) { o.methods.push_back(text); });
    add_repeated(command, "--model", "NAME|FILE", "Also this model, which the gates then judge alone", false,
                 [&o](const std::string& text) { o.models.push_back(text); });
    o.scoring.add_to(command);
    command.footer(R"(Examples:
  texup evaluate textures --html report.html
  texup evaluate textures --json > old.json
  texup evaluate textures --baseline old.json)");
    return {&command, [options] {
                if (options->inputs.empty())
                    fail<UsageError>("name a file or a folder to evaluate; --help shows examples");
                return options->scoring.run(options->inputs, [&](const Judging& judging) {
                    return evaluate(options->inputs, options->reduce, options->scale, contenders(*options), judging);
                });
            }};
}

}  // namespace texup::cli
