#include "batch/run.hpp"
#include "console.hpp"
#include "io/codec.hpp"
#include "report/formats.hpp"
#include "report/pictures.hpp"
#include "settings.hpp"
#include "texture/options.hpp"

namespace texup::cli {
namespace {

struct UpscaleOptions {
    Request request;
    std::vector<Change<Request>> changes;
    Path list, html;
    bool json = false, quiet = false, verbose = false;
};

std::vector<Path> read_list(const Path& list) {
    return about(list.string(), [&] {
        return paths_in_list(list == "-" ? std::string(std::istreambuf_iterator<char>(std::cin), {})
                                         : std::string(text_of(read_file(list))));
    });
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

// Where the output is, or why there is none.
std::string ending_of(const Outcomes& outcomes, bool dry_run) {
    std::optional<Path> place;
    for (const Outcome& outcome : outcomes.files) {
        if (outcome.status == Status::failed || outcome.is_member) continue;
        place = place.value_or(outcome.output);
        while (!is_within(outcome.output, *place) && place->has_relative_path()) place = place->parent_path();
    }
    const std::string where = place && !place->empty() ? place->string() : "this folder";
    if (dry_run) return "nothing was written, because this is a dry run";
    if (!place)
        return outcomes.files.empty() ? "nothing was written, because no texture was chosen" : "nothing was written";
    if (outcomes.count(Status::current) == outcomes.files.size())
        return "nothing was written, because all is up to date in " + where;
    return "the output is in " + where;
}

ExitCode run(UpscaleOptions& options, const ConfigFile& config) {
    Request& request = options.request;
    if (request.inputs.empty() && options.list.empty())
        fail<UsageError>("name a file or a folder to upscale; --help shows examples");
    for (const Change<Request>& change : options.changes) change(request);
    check_report_name(options.html);
    if (const std::string note = settle_for_all_files(request.choices.settings); !note.empty()) print_message(note);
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
    size_t planned = 0;
    Listener listener{[&](size_t jobs) {
                          const std::lock_guard lock(mutex);
                          progress.expect(jobs);
                          planned += jobs;
                      },
                      [&](const Outcome& outcome) {
                          const std::lock_guard lock(mutex);
                          if (!request.dry_run) tell(outcome);
                      }};
    if (!options.html.empty()) {
        listener.glimpse_side = [&] {
            const std::lock_guard lock(mutex);
            return crop_side(planned + planned / 2);
        };
    }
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
        say(summary_of(outcomes, request.dry_run) + "; " + ending_of(outcomes, request.dry_run));
    // With references, a bad input fails four jobs in the same words.
    std::set<std::string> errors;
    for (const Outcome& outcome : outcomes.files) {
        if (outcome.status == Status::failed && errors.insert(outcome.error).second) print_error(outcome.error);
    }
    if (std::error_code absent;
        !options.quiet && request.inputs.size() == 2 && request.output.empty() && !exists(request.inputs[1], absent))
        print_message(fmt::format("if {} was to be the output, put -o before it", request.inputs[1].string()));
    if (!options.html.empty()) {
        write_file(options.html, bytes_of(to_html(report_of(outcomes))), Existing::replace);
        if (chatty) say("the report is in " + options.html.string());
    }
    return errors.empty() ? success : failure;
}

}  // namespace

Command add_upscale(CLI::App& app, const ConfigFile& config) {
    const auto options = std::make_shared<UpscaleOptions>();
    Request& request = options->request;
    CLI::App& command = *app.add_subcommand("upscale", "Enlarge textures, folders of them, glTF models and zip packs");
    add_paths(command, "IN", request.inputs, "Files and folders; - is standard input");
    add_path(command, "-o,--output", request.output, "PATH",
             "A file, whose extension picks the format, or a folder, where names are kept; - is standard output");
    add_options(command, request_options(), options->changes);
    add_number(command, "--max-side", process_context().max_side, 1, 1 << 20,
               "Refuse inputs with a longer side (default: 32768)");
    add_path(command, "--files-from", options->list, "FILE",
             "Do only the files listed in FILE, one on a line; - is standard input");
    add_path(command, "--html", options->html, "FILE", "Write a page that shows each texture before and after");
    add_threads(command);
    command.add_flag("--json", options->json, "Print the result for each file as JSON");
    command.add_flag("-v,--verbose", options->verbose, "Say what was chosen for each file, and why");
    command.add_flag("-q,--quiet", options->quiet, "Print errors only");
    command.footer(R"(Examples:
  texup upscale rock.png --scale 4       writes rock_4x.png
  texup upscale assets -o assets_2x      mirrors a folder; run it again to update
  texup upscale pak0.pk3 --html r.html   writes pak0_2x.pk3, and a page to check it on)");
    return {&command, [options, &config] { return run(*options, config); }};
}

}  // namespace texup::cli
