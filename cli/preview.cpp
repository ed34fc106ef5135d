#include "preview/preview.hpp"

#include "commands.hpp"
#include "console.hpp"
#include "io/write.hpp"
#include "preview/orbit.hpp"

namespace texup::cli {
namespace {

struct PreviewOptions {
    PreviewRequest request;
    Orbit orbit;
    Path folder, output;
    Existing existing = Existing::keep;
};

MaterialMaps announced_maps(const PreviewOptions& options) {
    MaterialMaps maps = find_material(options.folder);
    for (const auto& [use, map] : {std::pair{"diffuse", &maps.diffuse},
                                   {maps.green_down ? "normal (DirectX)" : "normal", &maps.normal},
                                   {maps.packed ? "ARM" : "roughness", &maps.surface}}) {
        if (!*map) continue;
        if (std::error_code absent; equivalent((*map)->path, options.output, absent))
            fail("{}: this is one of the maps", options.output.string());
        print_line(fmt::format("{}: {}", use, (*map)->path.string()));
    }
    return maps;
}

ExitCode run_orbit(const PreviewOptions& options, bool zoomed) {
    write_orbit(announced_maps(options), options.orbit, options.request.side, zoomed ? options.request.zoom : 1,
                options.output, options.existing);
    return success;
}

ExitCode run(const PreviewOptions& options) {
    writable_format(options.output);
    about(options.output.string(), [&] { check_free(options.output, options.existing); });
    const std::vector<Panel> panels = preview(announced_maps(options), options.request);
    write_image(contact_sheet(panels), options.output, options.existing);
    if (!options.request.evaluate) return success;
    print_line(fmt::format("{:<18}  {:>6}  {:>7}  {:>10}", "panel", "FLIP", "seconds", "texture MB"));
    for (const Panel& panel : panels) {
        print_line(fmt::format("{:<18}  {:6.4f}  {:7.3f}  {:10.2f}", panel.name, panel.flip.value_or(0), panel.seconds,
                               static_cast<double>(panel.texture_bytes) / 1e6));
    }
    return success;
}

}  // namespace

Command add_preview(CLI::App& app) {
    const auto options = std::make_shared<PreviewOptions>();
    PreviewRequest& request = options->request;
    CLI::App& command = *app.add_subcommand("preview", "Render a material on a lit sphere, once for each filter");
    add_path(command, "FOLDER", options->folder, "PATH",
             "Holds one material's diffuse, normal and ARM or roughness maps")
        ->required();
    add_path(command, "-o,--output", options->output, "FILE", "The picture to write, or the folder for an orbit")
        ->required();
    command.add_flag("--evaluate", request.evaluate,
                     "Halve the maps first, and score each panel against the originals");
    command.add_option("--model", request.model, "For every map (default: the one that suits each)")
        ->type_name("NAME|FILE");
    add_number(command, "--size", request.side, 32, 4096, "Side of a panel (default: 512)");
    const CLI::Option* zoom =
        add_number(command, "--zoom", request.zoom, 0.01, 100,
                   "Pixels to an enlarged texel, at the sphere's nearest point (default: 3, or 1 for an orbit)");
    Orbit& orbit = options->orbit;
    CLI::Option* frames = add_number(command, "--orbit", orbit.frames, 1, 100000,
                                     "Write this many jittered frames for 'texup temporal' instead")
                              ->excludes("--evaluate", "--model");
    add_number(command, "--scale", orbit.scale, 1, 3, "The frames are this much smaller than --size (default: 2)")
        ->needs(frames);
    add_number(command, "--turn", orbit.turn, -30, 30, "Degrees that the camera turns in a frame (default: 0.5)")
        ->needs(frames);
    command.add_flag("--references", orbit.references, "Also write supersampled full-size frames")->needs(frames);
    add_overwrite(command, options->existing, "Replace an existing file");
    add_threads(command);
    command.footer(
        "Examples:\n  texup preview rock -o ball.png\n  texup preview rock -o ball.png --evaluate --zoom 3\n  texup "
        "preview rock -o frames --orbit 48 --references");
    return {&command, [options, zoom] {
                return options->orbit.frames > 0 ? run_orbit(*options, zoom->count() > 0) : run(*options);
            }};
}

}  // namespace texup::cli
