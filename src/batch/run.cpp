#include "batch/run.hpp"

#include "base/names.hpp"
#include "base/parallel.hpp"
#include "batch/convert.hpp"
#include "batch/freshness.hpp"
#include "io/read.hpp"

namespace texup {
namespace {

// Thrown on seeing a header, before any texel is decoded.
struct NeedsAllThreads {};
struct LargeEnough {};

void copy_bytes(const Path& input, NewFile& file) {
    std::ifstream stream = open_file(input);
    std::vector<char> buffer(size_t{1} << 16);
    while (stream.read(buffer.data(), std::ssize(buffer)).gcount() > 0)
        file.write(bytes_of({buffer.data(), static_cast<size_t>(stream.gcount())}));
    if (stream.bad()) fail("its input cannot be read");
}

// Empty if the file is to be copied.
std::optional<Conversion> prepare(const Job& job, const Request& request, size_t most_bytes) {
    if (job.copy) return std::nullopt;
    const std::optional<Format> named = format_named_by(job.output);
    const WriteOptions& write = request.write;
    const bool converts =
        named != format_named_by(job.input) || write.depth || (named == Format::dds && !write.dds_format.empty());
    Settings settings = job.settings;
    size_t bytes = 0;
    const auto admit = [&](const Layout& layout) {
        if (std::max(layout.width, layout.height) >= request.max_size) {
            if (!converts) throw LargeEnough{};
            settings.scale = 1;
            settings.filter = Filter::nearest;
        }
        if ((bytes += layout.row_bytes() * layout.height) > most_bytes) throw NeedsAllThreads{};
    };
    try {
        Document document = read_document(job.input, {request.max_side, admit});
        const Format format = named.value_or(document.format);
        if (!converts && format != document.format) {
            document.notes.push_back(fmt::format("it is really {}; the output is {}, as its name says",
                                                 name_of(document.format), name_of(format)));
        }
        return Conversion(std::move(document), format, settings, write);
    } catch (const LargeEnough&) {
        return std::nullopt;
    }
}

Outcome outcome_of(const Conversion& conversion) {
    const Image& image = conversion.source().parts[0].image;
    const Treatment& treatment = conversion.treatment();
    return {Status::upscaled,
            "",
            image.width,
            image.height,
            name_of(treatment.kind),
            conversion.source().cubes ? "cube" : describe(treatment.edges),
            treatment.method(),
            treatment.reasons,
            conversion.notes()};
}

Outcome attempt(const Job& job, const Request& request, Journal* journal, size_t most_bytes) {
    if (!job.error.empty()) fail("{}", job.error);
    using State = Freshness::State;
    const std::string output = "output " + job.output.string();
    std::optional<Freshness> freshness;
    if (journal) freshness.emplace(*journal, job, request);
    const State state = freshness ? freshness->state() : State::missing;
    if (state == State::current) return {Status::current};
    if (state == State::foreign && request.existing == Existing::keep) {
        fail("{}: already exists, and texup did not write it or it was edited since; --overwrite replaces it", output);
    }
    const Existing existing = state == State::stale ? Existing::replace : request.existing;
    about(output, [&] { check_free(job.output, existing); });
    const std::optional<Conversion> conversion = prepare(job, request, most_bytes);
    if (!request.dry_run) {
        about(output, [&] {
            NewFile file(job.output, existing);
            conversion ? conversion->write(file) : copy_bytes(job.input, file);
            freshness ? freshness->commit(file) : file.commit();
        });
    }
    return conversion ? outcome_of(*conversion) : Outcome{Status::copied};
}

// Files side by side keep every thread busy, but each needs its own memory, and the last one runs alone.
size_t most_bytes_side_by_side(size_t jobs, int scale) {
    const size_t threads = thread_count(), held_copies = size_t{4} * scale * scale;
    return std::min<size_t>(jobs >= 8 * threads ? 16 << 20 : 256 << 10, usable_memory() / 2 / threads / held_copies);
}

}  // namespace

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
    std::set<size_t> large;
    std::mutex mutex;
    const auto run = [&](size_t i, size_t most_bytes) {
        const Job& job = plan.jobs[i];
        try {
            outcomes[i] = about(job.input.string(), [&] {
                return attempt(job, request, job.folder.empty() ? nullptr : &journals.at(job.folder), most_bytes);
            });
        } catch (const Error& error) {
            outcomes[i] = {Status::failed, error.what()};
        } catch (const NeedsAllThreads&) {
            const std::lock_guard lock(mutex);
            large.insert(i);
            return;
        }
        const std::lock_guard lock(mutex);
        done(job, outcomes[i]);
    };
    if (const size_t count = plan.jobs.size(); count == 1) {
        large = {0};
    } else {
        const size_t most_bytes = most_bytes_side_by_side(count, request.settings.scale);
        parallel_for(static_cast<int>(count), [&](int i) { run(i, most_bytes); });
    }
    for (const size_t i : large) run(i, SIZE_MAX);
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
