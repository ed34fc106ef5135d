#include "batch/walk.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "network/layers.hpp"
#include "network/model_file.hpp"
#include "train/temporal/clip.hpp"
#include "train/temporal/session.hpp"

namespace texup::cli {
namespace {

struct TrainOptions {
    TrainingRequest request;
    std::vector<Path> inputs;
    Path validation, lpips;
    std::string start;  // the name of a model
    std::vector<Reduction> reductions;
    bool temporal = false;
};

std::vector<Path> files_in(const std::vector<Path>& inputs) {
    std::vector<Path> files;
    for (const Entry& entry : textures_in(inputs)) files.push_back(entry.path);
    return files;
}

void train_temporal(TrainOptions& options, const CLI::App& command) {
    for (const char* name : {"--form", "--window", "--blocks", "--base", "--loss", "--perceptual", "--grid", "--reduce",
                             "--gain", "--scale", "--knee", "--lead", "--start"}) {
        if (command.count(name) > 0) fail<UsageError>("{} is not for --recipe temporal", name);
    }
    std::vector<Path> sequences, textures;
    for (const Path& input : options.inputs)
        (temporal::is_recorded_clip(input) ? sequences : textures).push_back(input);
    if (textures.empty()) fail<UsageError>("name a folder of textures too, to make scenes of");
    options.request.textures = files_in(textures);
    temporal::train(options.request, sequences, print_line);
}

void train_for_textures(TrainOptions& options, bool scale_named) {
    TrainingRequest& request = options.request;
    Recipe& recipe = request.recipe;
    if (!options.reductions.empty()) recipe.reductions = options.reductions;
    if (request.start) {
        const int scale = scale_named ? recipe.shape.scale : request.start->shape.scale;
        request.start = load_model(options.start, scale);
        if (request.never_worse && request.start->shape.scale != scale)
            fail<UsageError>("{} has no weights for scale {}; --start makes them", options.start, scale);
        recipe.shape = request.start->shape;
        recipe.shape.scale = scale;
    }
    if (inner_halo(recipe.shape) > 0 && recipe.crop % winograd_tile != 0)
        fail<UsageError>("the deep form needs a --crop that is a multiple of {}", winograd_tile);
    try {
        const Model within_limits(recipe.shape);
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
    if (recipe.objective.perceptual > 0) {
        const int least = Lpips::min_side / recipe.shape.scale + 1 + (inner_halo(recipe.shape) > 0 ? 2 : 0);
        if (recipe.crop < least) fail<UsageError>("--perceptual needs a --crop of {} or more", least);
        if (options.lpips.empty()) fail("this recipe trains on LPIPS: {}. Or pass --perceptual 0", how_to_get_lpips);
    }
    if (!options.lpips.empty()) request.lpips = Lpips::from_file(options.lpips);
    request.textures = files_in(options.inputs);
    train(request, print_line);
}

ExitCode run(TrainOptions& options, const CLI::App& command) {
    if (options.inputs.empty()) fail<UsageError>("name a folder of full-size textures; --help shows examples");
    if (!options.validation.empty()) options.request.validation = files_in({options.validation});
    options.temporal ? train_temporal(options, command) : train_for_textures(options, command.count("--scale") > 0);
    print_line("wrote " + options.request.output.string());
    return success;
}

void add_shape(CLI::App& app, Shape& shape, CLI::Option* from, CLI::Option* start) {
    for (CLI::Option* option :
         {add_choice<Form>(app, "--form", shape.form, "The network's form"),
          add_number(app, "--window", shape.window, 1, max_window, "Side of the neighbourhood that it sees; odd"),
          add_number(app, "--width", shape.width, 1, 1024, "Features in each layer"),
          add_number(app, "--blocks", shape.blocks, 0, 16,
                     "Residual blocks: of two layers, or of one in the deep form"),
          add_choice<Base>(app, "--base", shape.base, "The enlargement that its output is added to")}) {
        option->excludes(from)->excludes(start);
    }
    add_number(app, "--scale", shape.scale, 2, 4, "How much larger it makes a texture: 2, or 4 for the deep form");
}

void add_recipe(CLI::App& app, TrainOptions& options) {
    Recipe& recipe = options.request.recipe;
    add_choice<PixelLoss>(app, "--loss", recipe.objective.pixel, "The loss on texels");
    add_number(app, "--perceptual", recipe.objective.perceptual, 0, 1000, "Weight of LPIPS in the loss");
    add_number(app, "--grid", recipe.objective.grid, 0, 1000, "Weight of the penalty on visible blocks");
    add_number(app, "--knee", recipe.objective.knee, 0, 1, "The LPIPS past which its logarithm counts; 0 is none");
    add_number(app, "--lead", recipe.lead, 0, 1e9, "Steps at the start that are for fidelity alone");
    add_repeated(app, "--reduce", all_names<Reduction>(), "How inputs are made, drawn evenly from a list with commas",
                 true,
                 [&options](const std::string& text) { options.reductions.push_back(from_name<Reduction>(text)); });
    add_choice<Method>(app, "--optimizer", recipe.optimizer, "The optimizer");
    add_choice<Schedule>(app, "--schedule", recipe.schedule, "The learning rate stays, or falls to 1e-6");
    add_number(app, "--rate", recipe.rate, 1e-9, 1000, "The learning rate at the start");
    add_number(app, "--steps", recipe.steps, 1, 1e9, "Steps to take");
    add_number(app, "--batch", recipe.batch, 1, 65536, "Crops in a step");
    add_number(app, "--crop", recipe.crop, 2, 128, "Side of a crop, in input texels");
    add_number(app, "--seed", recipe.seed, 0, 1e15, "The same seed, options and textures give the same model");
}

}  // namespace

Command add_train(CLI::App& app) {
    const auto options = std::make_shared<TrainOptions>();
    TrainingRequest& request = options->request;
    request.recipe = recipe_of(Preset::faithful);
    CLI::App& command =
        *app.add_subcommand("train", "Train a model on full-size textures, or fit a shipped one to them");
    add_paths(command, "FOLDER", options->inputs, "Folders and files");
    add_path(command, "-o,--output", request.output, "FILE", "The model file to write")->required();
    // CLI11 applies options in the order that they are added, so those below change what these two set.
    CLI::Option* preset = add_parsed(command, "--recipe", all_names<Preset>(),
                                     "Start from this shipped model's options (default: faithful)",
                                     [&chosen = *options](const std::string& text) {
                                         chosen.request.recipe = recipe_of(from_name<Preset>(text));
                                         chosen.temporal = from_name<Preset>(text) == Preset::temporal;
                                     });
    const auto start_from = [&request, &start = options->start](const std::string& name) {
        request.start = load_model(start = name);
        request.never_worse = true;
        request.recipe = recipe_to_fit(*request.start);
        request.recipe.from = Path(name).filename().string();
    };
    CLI::Option* from = command.add_option_function<std::string>(
        "--from", start_from, "Fit this model to the textures; the result is never worse");
    CLI::Option* start = add_parsed(command, "--start", "NAME|FILE", "Go on training this model, by the recipe",
                                    [&request, &named = options->start](const std::string& name) {
                                        request.start = load_model(named = name);
                                        request.recipe.from = Path(name).filename().string();
                                    });
    add_shape(command, request.recipe.shape, from->type_name("NAME|FILE")->excludes(preset), start->excludes(from));
    add_recipe(command, *options);
    add_number(command, "--gain", request.recipe.gain, 0, 2, "Scale the finished network's output; under 1 is softer")
        ->excludes(from);
    add_path(command, "--validation", options->validation, "PATH",
             "Score on these textures (default: tiles held out of FOLDER)");
    add_lpips(command, options->lpips);
    add_overwrite(command, request.existing, "Replace an existing model file");
    add_threads(command);
    command.footer(R"(Examples:
  texup train textures -o my.safetensors                    run it again to resume
  texup train my_asset --from sharp -o mine.safetensors     fits a model to one asset
  texup train textures --recipe temporal -o blend.safetensors)");
    return {&command, [options, &command] { return run(*options, command); }};
}

}  // namespace texup::cli
