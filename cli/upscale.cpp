#include "base/text.hpp"
#include "batch/run.hpp"
#include "console.hpp"
#include "gpu/gpu.hpp"
#include "io/dds/format.hpp"
#include "io/write.hpp"
#include "report/formats.hpp"
#include "settings.hpp"

namespace texup::cli {
namespace {

struct UpscaleOptions {
    Request request;
    std::vector<Change> changes;
    Path list;
    bool json = false, quiet = false, verbose = false;
};

std::vector<Path> read_list(const Path& list) {
    const std::string bytes = list == "-" ? std::string(std::istreambuf_iterator<char>(std::cin), {})
                                          : about(list.string(), [&] { return std::string(text_of(read_file(list))); });
    // A list from find -print0 may have line breaks in its names.
    const bool by_nul = bytes.ends_with('\0') && !bytes.starts_with('\xff') && !bytes.starts_with('\xfe');
    std::istringstream lines(by_nul ? bytes : about(list.string(), [&] { return decoded_text(bytes); }));
    std::vector<Path> paths;
    for (std::string line; std::getline(lines, line, by_nul ? '\0' : '\n');) {
        if (!by_nul) CLI::detail::rtrim(line);
        if (line.size() > 2 && line.starts_with('"') && line.ends_with('"'))
            line = line.substr(1, line.size() - 2);  // Explorer's "Copy as path"
        if (!line.empty()) paths.emplace_back(line);
    }
    return paths;
}

std::string line_for(const Outcome& outcome, bool dry_run) {
    std::string files = outcome.input.string() + " -> " + outcome.output.string();
    if (outcome.status == Status::current) return files + " (up to date)";
    const std::string sizes = fmt::format("{}x{} to {}x{}", outcome.before.width, outcome.before.height,
                                          outcome.after.width, outcome.after.height);
    if (outcome.status == Status::copied)
        return files + (dry_run && outcome.before.width > 0 ? " (" + sizes + ", copy)" : " (copy)");
    if (!dry_run || outcome.status == Status::packed) return files;
    return fmt::format("{} ({}, {}, {}, {})", files, sizes, outcome.kind, outcome.edge, outcome.method);
}

std::string summary_of(const Outcomes& outcomes, bool dry_run) {
    const auto others = std::ranges::count(outcomes.files, false, &Outcome::is_picture);
    return fmt::format("{} {}, {} {}, {} up to date, {} passed over, {} failed{}", outcomes.count(Status::upscaled),
                       dry_run ? "to upscale" : "upscaled", outcomes.count(Status::copied),
                       dry_run ? "to copy" : "copied", outcomes.count(Status::current), outcomes.passed_over,
                       outcomes.count(Status::failed),
                       others > 0 ? fmt::format("; {} no picture, and only repeated or copied", others) : "");
}

// Returns whether a picture goes to standard output.
bool attach_streams(const Plan& plan, Request& request) {
    request.input_stream = &std::cin;
    request.output_stream = &std::cout;
    const Job* job = plan.jobs.size() == 1 ? plan.jobs.data() : nullptr;
    const bool pipes_out = job && is_stream(job->output) && !request.dry_run;
    if (pipes_out && is_terminal(Stream::output))
        fail<UsageError>("a picture is not written to a terminal; redirect standard output, or name a file with -o");
    if (job && is_stream(job->input) && is_terminal(Stream::input))
        fail<UsageError>("a picture is not read from a terminal; redirect standard input, or name a file");
    return pipes_out;
}

// An ONNX model's runtime finds the GPU by itself, and does nearly all the work.
void open_gpu(Settings& settings) try {
    if (settings.on_gpu) settings.gpu = about("--device gpu", [] { return std::make_shared<Gpu>(); });
} catch (const Error& error) {
    if (!settings.model || !settings.model->onnx()) throw;
    print_message(fmt::format("alpha, normals and data maps are enlarged on the CPU: {}", error.what()));
}

ExitCode run(UpscaleOptions& options, const ConfigFile& config) {
    Request& request = options.request;
    if (request.inputs.empty() && options.list.empty())
        fail<UsageError>("name a file or a folder to upscale; --help shows examples");
    apply_to_all_files(options.changes, request.choices);
    open_gpu(request.choices.settings);
    if (!options.list.empty()) request.listed = read_list(options.list);
    for (const ConfigFile::Section& section : config.globs())
        request.rules.push_back(rule_from(section, request.choices));
    const Plan plan = make_plan(request);
    const bool pipes_out = attach_streams(plan, request);
    // Standard output is the picture's alone, or the JSON document's.
    const auto say = options.json || pipes_out ? print_message : print_line;
    const bool chatty = !options.quiet && (!options.json || options.verbose);
    for (const Path& path : plan.earlier_outputs) {
        if (chatty) say(path.string() + ": passed over: it is the output of another input");
    }
    for (const std::string& note : plan.notes) {
        if (!options.quiet) print_message(note);
    }
    ProgressLine progress(!options.quiet && !request.dry_run);
    const auto tell = [&](const Outcome& outcome) {
        const bool listed =
            options.verbose || request.dry_run || (!progress.shows() && outcome.status != Status::current);
        if (listed || !outcome.notes.empty()) progress.clear();
        if (chatty && listed && outcome.status != Status::failed && outcome.status != Status::passed_over)
            say(line_for(outcome, request.dry_run));
        for (const std::string& reason : outcome.reasons) {
            if (chatty && options.verbose) say("  " + reason);
        }
        for (const std::string& note : outcome.notes) {
            if (!options.quiet) print_message(outcome.input.string() + ": " + note);
        }
        progress.advance(outcome.status != Status::current);
    };
    std::mutex mutex;
    const Listener listener{[&](size_t jobs) {
                                const std::lock_guard lock(mutex);
                                progress.expect(jobs);
                            },
                            [&](const Outcome& outcome) {
                                const std::lock_guard lock(mutex);
                                if (!request.dry_run) tell(outcome);
                            }};
    Context context = current_context();
    context.progress = [&](int done, int rows) {
        const std::lock_guard lock(mutex);
        progress.within(1.0 * done / rows);
    };
    const ContextScope scope(context);
    const Outcomes outcomes = run_plan(plan, request, listener);
    // Files end in any order, and a plan should read the same each time.
    if (request.dry_run) std::ranges::for_each(outcomes.files, tell);
    progress.clear();
    if (options.json) (pipes_out ? std::cerr : std::cout) << to_json(outcomes, request.dry_run);
    if (chatty && (outcomes.files.size() != 1 || !plan.jobs[0].folder.empty()))
        say(summary_of(outcomes, request.dry_run));
    // With references, a bad input fails four jobs in the same words.
    std::set<std::string> errors;
    for (const Outcome& outcome : outcomes.files) {
        if (outcome.status == Status::failed && errors.insert(outcome.error).second) print_error(outcome.error);
    }
    return errors.empty() ? success : failure;
}

void add_format_options(CLI::App& app, Request& request) {
    WriteOptions& write = request.write;
    add_parsed(app, "--depth", "8|16|half|float", "Convert to this depth", [&](const std::string& text) {
        if (text != "8" && text != "16" && text != "half" && text != "float")
            fail("'{}' is not one of 8|16|half|float", text);
        write.depth = from_name<Depth>(text.size() <= 2 ? text + "-bit" : text);
    });
    add_parsed(app, "--dds-format", "NAME",
               "Store DDS as bc1 to bc5, bc6h, bc7, rgba8 and so on; -srgb or -linear after it sets the flag",
               [&](const std::string& text) {
                   parse_dds_choice(text);
                   write.dds_format = text;
               });
    add_parsed(app, "--quality", "N", "Of JPEG and lossy WebP, from 1 to 100 (default: 95)",
               [&](const std::string& text) { write.quality = static_cast<int>(parse_number(text, 1, 100, true)); });
    add_choice<Mips>(app, "--mips", write.mips, "Whether DDS, TIFF and EXR get mips (default: keep, as the source)");
    app.add_flag("--keep-palette", write.keep_palette, "Keep an indexed file indexed, on its own palette");
    add_repeated(app, "--drop", all_names<Loss>(), "Accept this loss in a conversion", true,
                 [&](const std::string& text) { write.losses.insert(from_name<Loss>(text)); });
}

void add_folder_options(CLI::App& app, UpscaleOptions& options) {
    Request& request = options.request;
    add_globs(app, "--include", request.include, "Take only files that match");
    add_globs(app, "--exclude", request.exclude, "Leave out files that match");
    app.add_flag("--copy-other", request.copy_other, "Copy the files that are not textures");
    app.add_flag("--packs", request.packs, "Open the zip, pk3 and pk4 packs in a folder");
    add_number(app, "--max-size", request.max_size, 1, 1 << 30,
               "Copy textures with a side of N or more, as they are large enough");
    add_number(app, "--max-side", process_context().max_side, 1, 1 << 20,
               "Refuse inputs with a longer side (default: 32768)");
    add_path(app, "--files-from", options.list, "FILE",
             "Do only the files listed in FILE, one on a line; - is standard input");
    add_parsed(app, "--shard", "K/N", "Do part K of N, from 1", [&](const std::string& text) {
        const size_t slash = text.find('/');
        if (slash == std::string::npos) fail("'{}' is not of the form K/N", text);
        request.shards = static_cast<int>(parse_number(text.substr(slash + 1), 1, 1e6, true));
        request.shard = static_cast<int>(parse_number(text.substr(0, slash), 1, request.shards, true));
    });
    app.add_flag("--dry-run", request.dry_run, "Print the plan, and write nothing");
}

}  // namespace

Command add_upscale(CLI::App& app, const ConfigFile& config) {
    const auto options = std::make_shared<UpscaleOptions>();
    Request& request = options->request;
    CLI::App& command = *app.add_subcommand("upscale", "Enlarge textures, or folders of them");
    add_paths(command, "IN", request.inputs, "Files and folders; - is standard input");
    add_path(command, "-o,--output", request.output, "PATH",
             "A file, whose extension picks the format, or a folder, where names are kept; - is standard output");
    add_choices(command, options->changes);
    command.add_flag("--references", request.references, "Also write bilinear, bicubic and Lanczos enlargements");
    add_overwrite(command, request.existing, "Replace existing files");
    add_format_options(command, request);
    add_folder_options(command, *options);
    add_parsed(command, "--device", "cpu|gpu", "Where the network runs (default: cpu)",
               [&gpu = request.choices.settings.on_gpu](const std::string& text) {
                   if (text != "cpu" && text != "gpu") fail("'{}' is not one of cpu|gpu", text);
                   gpu = text == "gpu";
               });
    add_threads(command);
    command.add_flag("--json", options->json, "Print the result for each file as JSON");
    command.add_flag("-v,--verbose", options->verbose, "Say what was chosen for each file, and why");
    command.add_flag("-q,--quiet", options->quiet, "Print errors only");
    command.footer(R"(Examples:
  texup upscale rock.png                     writes rock_2x.png
  texup upscale rock.png --references        and rock_2x.bicubic.png and so on
  texup upscale rock.png --scale 4 -o big.tga
  texup upscale assets --scale 4 --size 2048  four times, but at most 2048
  texup upscale rock.png -o rock.dds --dds-format bc7
  texup upscale assets -o assets_2x          mirrors a folder; run again to update
  texup upscale assets --config texup.toml   takes options from a file)");
    return {&command, [options, &config] { return run(*options, config); }};
}

}  // namespace texup::cli
