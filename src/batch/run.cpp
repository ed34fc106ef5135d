#include "batch/run.hpp"

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "batch/asset_work.hpp"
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
    if (!conversion->changes_texels() && !input.converts() && conversion->source().format->is_writable()) {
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
            treatment.is_picture,
            treatment.doubts};
}

// Gives what may become of an existing output, or fails if nothing may.
Existing check_output(const Job& job, const Request& request, Freshness::State state, Input& input) {
    using State = Freshness::State;
    const std::string output = "output " + job.output.string();
    if (request.existing == Existing::keep) {
        if (state == State::taken) fail("{}: was made from a file in another folder; --overwrite replaces it", output);
        if (state == State::foreign || (state == State::suspect && request.dry_run)) {
            if (job.otherwise && !job.copy) input.document();  // it may be no picture at all
            fail("{}: {}", output, Freshness::not_ours);
        }
    }
    const Existing existing = state == State::stale || state == State::suspect ? Existing::replace : request.existing;
    if (!is_stream(job.output)) about(output, [&] { check_free(job.output, existing); });
    return existing;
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
    const double scale = sizing.scale.value_or(sizing.size ? 4 : sizing.usual);
    const size_t threads = thread_count(), held_copies = std::lround(4 * scale * scale);
    return std::min<size_t>(inputs >= 8 * threads ? 16 << 20 : 256 << 10, memory_limit() / 2 / threads / held_copies);
}

class Run {
public:
    Run(const Plan& plan, const Request& request, const Listener& listener, Asset* target)
        : plan_(plan), request_(request), listener_(listener), target_(target), outcomes_(plan.jobs.size()) {}

    Outcomes finish() {
        listener_.planned(plan_.jobs.size());
        open_folders();
        // A model must know which of the files that it names have failed.
        const auto assets = std::ranges::find_if(plan_.jobs, [](const Job& job) { return job.asset.has_value(); });
        do_all({plan_.jobs.begin(), assets});
        for (const Outcome& outcome : outcomes_) {
            if (outcome.status == Status::failed) failed_[outcome.input] = outcome.is_kept;
        }
        do_all({assets, plan_.jobs.end()});
        for (auto& [folder, journal] : journals_) {
            try {
                journal.compact();
            } catch (const std::runtime_error&) {
                // The journal is whole without it, and a full disk has been reported with the files that it failed.
            }
        }
        Outcomes all{{}, plan_.passed_over + plan_.earlier_outputs.size()};
        for (Outcome& outcome : outcomes_) {
            Outcomes inside = std::exchange(outcome.inside, {});
            std::ranges::move(inside.files, std::back_inserter(all.files));
            all.passed_over += inside.passed_over + (outcome.status == Status::passed_over);
            if (outcome.status != Status::passed_over) all.files.push_back(std::move(outcome));
        }
        return all;
    }

private:
    // What the jobs of one input share.
    struct Source {
        Input input;
        std::optional<AssetWork> asset{};
        bool has_room = false;  // for the output of the job in work
        bool has_failed = false;
    };

    void open_folders() {
        std::set<Path> folders;
        for (const Job& job : plan_.jobs) {
            if (!job.folder.empty() && journals_.try_emplace(job.folder, job.folder).second)
                folders.insert(job.folder / Journal::folder_name);
            if (job.error.empty()) folders.insert(job.output.parent_path());
        }
        if (!request_.dry_run && !target_) std::ranges::for_each(folders, remove_abandoned_files);
    }

    void do_all(std::span<const Job> jobs) {
        const std::vector<std::span<const Job>> inputs = by_input(jobs);
        const size_t most_bytes = most_bytes_side_by_side(inputs.size(), request_.choices.settings.sizing);
        std::vector<std::span<const Job>> large(inputs.size());
        parallel_for(static_cast<int>(inputs.size()), [&](int i) {
            // A large file waits for its turn unread, or its whole family would be held until then.
            const Job& job = inputs[i][0];
            const bool may_be_small =
                (!job.family && !job.asset) || job.store->size(job.input) * usual_compression <= most_bytes;
            large[i] = inputs.size() > 1 && may_be_small ? do_input(inputs[i], most_bytes) : inputs[i];
        });
        for (const std::span<const Job> rest : large) {
            if (!rest.empty()) do_input(rest, SIZE_MAX);
        }
    }

    // Returns the jobs that are left, because the input needs all threads.
    std::span<const Job> do_input(std::span<const Job> jobs, size_t most_bytes) {
        const Job& first = jobs[0];
        Source source{{first, request_, most_bytes}};
        try {
            for (; !jobs.empty(); jobs = jobs.subspan(1)) {
                Outcome& outcome = outcomes_[jobs.data() - plan_.jobs.data()] = outcome_of(jobs[0], source);
                listener_.done(outcome);
            }
        } catch (const NeedsAllThreads&) {
            // `jobs` now starts at the one that found out.
        }
        if (first.family) first.family->release(first.input);
        return jobs;
    }

    Outcome outcome_of(const Job& job, Source& source) {
        const auto copied_to = [&](const Path& output) {
            Job copy{job.input, output, job.folder, way_to(output, job.folder), true};
            copy.store = job.store;
            return outcome_of(copy, source);
        };
        Outcome outcome;
        source.has_room = false;
        try {
            outcome = about(job.input.string(), [&] { return attempt(job, source); });
        } catch (const Error& error) {
            outcome = {Status::failed, error.what()};
            source.has_failed = true;
            // Where the output's place is taken, what lies there may be another model's.
            outcome.is_kept = target_ || (!job.copy && source.has_room &&
                                          (job.kept.empty() || copied_to(job.kept).status != Status::failed));
        } catch (const NoStillPicture&) {
            const Path copy = job.otherwise.value_or(Path());
            if (!copy.empty()) return copied_to(job.folder / copy);
            outcome = {Status::passed_over};
        }
        outcome.input = job.input;
        outcome.output = job.output;
        outcome.is_member = target_ != nullptr;
        return outcome;
    }

    Outcome attempt(const Job& job, Source& source) {
        if (!job.error.empty()) fail("{}", job.error);
        std::optional<AssetWork>& asset = source.asset;
        if (job.asset && source.has_failed) fail("it is not written, because one of its buffers is not");
        if (job.asset && !asset) asset.emplace(job, request_, failed_);
        std::optional<Freshness> freshness;
        if (!job.folder.empty()) {
            const std::string options = options_hash(job, request_);
            freshness.emplace(journals_.at(job.folder), job, request_,
                              asset ? hash_of(bytes_of(options + asset->fingerprint())) : options);
        }
        const Freshness::State state = freshness ? freshness->state() : Freshness::State::missing;
        if (state == Freshness::State::current) return {Status::current};
        const Existing existing = target_ ? Existing::keep : check_output(job, request_, state, source.input);
        source.has_room = true;
        std::optional<Conversion> conversion;
        Outcome outcome = asset ? asset->run(listener_) : prepare(job, request_, source.input, conversion);
        if (request_.dry_run || outcome.status == Status::passed_over || (target_ && outcome.status == Status::copied))
            return outcome;
        if (conversion && listener_.glimpse_side) outcome.glimpse = conversion->glimpse(listener_.glimpse_side());
        const auto write = [&](Sink& sink) {
            if (asset) return asset->write(job, sink);
            conversion ? conversion->write(sink, outcome.glimpse) : source.input.copy_to(sink);
        };
        about("output " + job.output.string(), [&] {
            if (!target_ && !is_stream(job.output)) {
                NewFile file(job.output, existing);
                write(file);
                return freshness ? freshness->commit(file, !asset || asset->is_whole()) : file.commit();
            }
            MemorySink whole;  // so that a failure sends nothing
            write(whole);
            const Path member = job.asset && !job.asset->host.uri.empty() ? job.asset->host.input : job.input;
            if (target_) return target_->replace(member, job.output.extension().string(), whole.bytes());
            if (!(*request_.output_stream << text_of(whole.bytes()) << std::flush)) fail("cannot write");
        });
        return outcome;
    }

    const Plan& plan_;
    const Request& request_;
    const Listener& listener_;
    Asset* target_;
    std::vector<Outcome> outcomes_;
    std::map<Path, Journal> journals_;
    Failures failed_;
};

}  // namespace

size_t Outcomes::count(Status status) const {
    return status == Status::passed_over ? passed_over : std::ranges::count(files, status, &Outcome::status);
}

Outcomes run_plan(const Plan& plan, const Request& request, const Listener& listener, Asset* target) {
    return Run(plan, request, listener, target).finish();
}

}  // namespace texup
