#include "batch/output_name.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "sequence/upscale.hpp"

namespace texup::cli {
namespace {

struct TemporalOptions {
    temporal::SequenceRequest request;
    Path input;
    bool verbose = false;
};

ExitCode run(TemporalOptions& options) {
    temporal::SequenceRequest& request = options.request;
    if (!request.model.empty() && request.method != temporal::Method::learned)
        fail<UsageError>("--model is for --method learned");
    const temporal::Sequence sequence = temporal::open_sequence(options.input, request.options);
    for (const Path& path : sequence.passed_over) print_message(path.string() + ": passed over: it has no number");
    if (request.output.empty())
        request.output = marked_folder(options.input, fmt::format("_{}x", request.options.scale));
    {
        ProgressLine progress(!options.verbose);
        progress.expect(sequence.frames.size());
        temporal::upscale_sequence(sequence, request, [&](const temporal::FrameResult& result) {
            const std::string name = result.frame.path.string();
            progress.clear();
            if (result.cut) print_line(name + ": a cut; the history starts again");
            if (options.verbose)
                print_line(fmt::format("{}: jitter {:.4f} {:.4f}, {:.3f} s apart from files", name,
                                       result.frame.jitter.x(), result.frame.jitter.y(), result.seconds));
            progress.advance(true);
        });
    }
    print_line(fmt::format("wrote {} frame{} to {}", sequence.frames.size(), sequence.frames.size() == 1 ? "" : "s",
                           request.output.string()));
    return success;
}

}  // namespace

Command add_temporal(CLI::App& app) {
    const auto options = std::make_shared<TemporalOptions>();
    temporal::SequenceRequest& request = options->request;
    CLI::App& command = *app.add_subcommand("temporal", "Upscale a sequence of jittered frames over time");
    add_path(command, "FOLDER", options->input, "PATH", "Numbered EXR frames with colour, motion and depth")
        ->required();
    add_path(command, "-o,--output", request.output, "PATH", "The folder to write to (default: FOLDER_2x)");
    add_number(command, "--scale", request.options.scale, 1, 3, "From 1 to 3, fractions too (default: 2)");
    add_choice<temporal::Method>(command, "--method", request.method, "How the history is judged (default: learned)");
    add_choice<temporal::JitterPattern>(command, "--jitter", request.options.jitter,
                                        "For frames without a jitter attribute");
    add_number(command, "--sharpen", request.sharpen, 0, 1, "Steepen edges in the output, from 0 to 1 (default: 0)");
    add_choice<temporal::FrameFormat>(command, "--format", request.format,
                                      "Linear EXR, or 8-bit sRGB PNG (default: exr)");
    command.add_option("--layer", request.options.layer, "Blender's view layer, if several have the passes")
        ->type_name("NAME");
    add_path(command, "--model", request.model, "FILE", "A network from 'texup train --recipe temporal'");
    command.add_flag("-v,--verbose", options->verbose, "Print each frame's jitter and time");
    add_overwrite(command, request.existing, "Replace existing files");
    add_threads(command);
    command.footer(R"(Examples:
  texup temporal frames -o frames_2x
  texup temporal frames --method taau --sharpen 0.3
  texup temporal render -o film --jitter halton --scale 1.5 --format png)");
    return {&command, [options] { return run(*options); }};
}

}  // namespace texup::cli
