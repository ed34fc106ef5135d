#include "batch/run.hpp"

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "batch/convert.hpp"
#include "batch/freshness.hpp"
#include "batch/input.hpp"

namespace texup {
namespace {

// Leaves `conversion` empty if the file is to be copied.
Outcome prepare(const Job& job, const Request& request, Input& input, std::optional<Conversion>& conversion) {
    if (job.copy) return {Status::copied};
    try {
        const Document& source = input.document();
        Settings settings = job.settings;
        settings.sizing = input.sizing();
        conversion.emplace(source, input.format_for(source), settings, request.write);
    } catch (const LargeEnough& large) {
        return {Status::copied, "", large.size, large.size};
    }
    const Size size = conversion->source().parts[0].image.size();
    if (!conversion->changes_size() && !input.converts() && conversion->source().format->is_writable()) {
        Outcome copy{Status::copied, "", size, size};
        copy.is_picture = conversion->treatment().is_picture;
        if (!copy.is_picture) copy.notes = conversion->notes();
        conversion.reset();
        return copy;
    }
    const Treatment& treatment = conversion->treatment();
    return {Status::upscaled,
            "",
            size,
            treatment.size,
            name_of(treatment.kind),
            conversion->source().cubes ? "cube" : describe(treatment.edges),
            treatment.method(),
            treatment.reasons,
            conversion->notes(),
            treatment.is_picture};
}

Outcome attempt(const Job& job, const Request& request, Input& input, Journal* journal) {
    if (!job.error.empty()) fail("{}", job.error);
    using State = Freshness::State;
    const std::string output = "output " + job.output.string();
    std::optional<Freshness> freshness;
    if (journal) freshness.emplace(*journal, job, request);
    const State state = freshness ? freshness->state() : State::missing;
    if (state == State::current) return {Status::current};
    if (request.existing == Existing::keep) {
        if (state == State::taken) fail("{}: was made from a file in another folder; --overwrite replaces it", output);
        if (state == State::foreign || (state == State::suspect && request.dry_run)) {
            if (job.otherwise && !job.copy) input.document();  // it may be no picture at all
            fail("{}: {}", output, Freshness::not_ours);
        }
    }
    const Existing existing = state == State::stale || state == State::suspect ? Existing::replace : request.existing;
    if (!is_stream(job.output)) about(output, [&] { check_free(job.output, existing); });
    std::optional<Conversion> conversion;
    Outcome outcome = prepare(job, request, input, conversion);
    if (request.dry_run) return outcome;
    const auto write = [&](Sink& sink) { conversion ? conversion->write(sink) : input.copy_to(sink); };
    about(output, [&] {
        if (is_stream(job.output)) {
            MemorySink whole;  // so that a failure sends nothing
            write(whole);
            if (!(*request.output_stream << text_of(whole.bytes()) << std::flush)) fail("cannot write");
            return;
        }
        NewFile file(job.output, existing);
        write(file);
        freshness ? freshness->commit(file) : file.commit();
    });
    return outcome;
}

Outcome outcome_of(const Job& job, const Request& request, Input& input, Journal* journal) try {
    return about(job.input.string(), [&] { return attempt(job, request, input, journal); });
} catch (const Error& error) {
    return {Status::failed, error.what()};
} catch (const NoStillPicture&) {
    const Path copy = job.otherwise.value_or(Path());
    if (copy.empty()) return {Status::passed_over};
    return outcome_of({job.input, job.folder / copy, job.folder, copy, true}, request, input, journal);
}

// Runs of jobs that have one input and one format, as those of --references do.
std::vector<std::span<const Job>> by_input(std::span<const Job> jobs) {
    std::vector<std::span<const Job>> runs;
    while (!jobs.empty()) {
        const auto end = std::ranges::find_if(
            jobs, [&](const Job& job) { return job.input != jobs[0].input || job.format != jobs[0].format; });
        runs.push_back(jobs.first(end - jobs.begin()));
        jobs = jobs.subspan(runs.back().size());
    }
    return runs;
}

constexpr size_t usual_compression = 4;

// Files side by side keep every thread busy, but each needs its own memory, and the last one runs alone.
size_t most_bytes_side_by_side(size_t inputs, const Sizing& sizing) {
    const double scale = sizing.scale.value_or(sizing.size ? 4 : 2);
    const size_t threads = thread_count(), held_copies = std::lround(4 * scale * scale);
    return std::min<size_t>(inputs >= 8 * threads ? 16 << 20 : 256 << 10, memory_limit() / 2 / threads / held_copies);
}

}  // namespace

size_t passed_over(const Plan& plan, const std::vector<Outcome>& outcomes) {
    return plan.passed_over + plan.earlier_outputs.size() +
           std::ranges::count(outcomes, Status::passed_over, &Outcome::status);
}

std::vector<Outcome> run_plan(const Plan& plan, const Request& request,
                              const std::function<void(const Job&, const Outcome&)>& done) {
    std::map<Path, Journal> journals;
    std::set<Path> folders;
    for (const Job& job : plan.jobs) {
        if (!job.folder.empty() && journals.try_emplace(job.folder, job.folder).second)
            folders.insert(job.folder / Journal::folder_name);
        if (job.error.empty()) folders.insert(job.output.parent_path());
    }
    if (!request.dry_run) std::ranges::for_each(folders, remove_abandoned_files);

    std::vector<Outcome> outcomes(plan.jobs.size());
    const std::vector<std::span<const Job>> inputs = by_input(plan.jobs);
    std::map<size_t, std::span<const Job>> large;
    std::mutex mutex;
    const auto run = [&](std::span<const Job> jobs, size_t most_bytes) {
        const Job& first = jobs[0];
        Input input(first, request, most_bytes);
        for (; !jobs.empty(); jobs = jobs.subspan(1)) {
            const Job& job = jobs[0];
            const size_t index = &job - plan.jobs.data();
            try {
                outcomes[index] =
                    outcome_of(job, request, input, job.folder.empty() ? nullptr : &journals.at(job.folder));
            } catch (const NeedsAllThreads&) {
                if (job.family) job.family->release(job.input);
                const std::lock_guard lock(mutex);
                large[index] = jobs;
                return;
            }
            const std::lock_guard lock(mutex);
            done(job, outcomes[index]);
        }
        if (first.family) first.family->release(first.input);
    };
    const size_t most_bytes = most_bytes_side_by_side(inputs.size(), request.choices.settings.sizing);
    parallel_for(static_cast<int>(inputs.size()), [&](int i) {
        // A large file waits for its turn unread, or its whole family would be held until then.
        std::error_code reported_later;
        const Job& job = inputs[i][0];
        if (inputs.size() > 1 &&
            (!job.family || file_size(job.input, reported_later) * usual_compression <= most_bytes))
            return run(inputs[i], most_bytes);
        const std::lock_guard lock(mutex);
        large[&job - plan.jobs.data()] = inputs[i];
    });
    for (const auto& [index, jobs] : large) run(jobs, SIZE_MAX);
    for (auto& [folder, journal] : journals) {
        try {
            journal.compact();
        } catch (const std::runtime_error&) {
            // The journal is whole without it, and a full disk has been reported with the files that it failed.
        }
    }
    return outcomes;
}

}  // namespace texup
