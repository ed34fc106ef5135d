#include "batch/plan.hpp"

#include <map>
#include <numeric>
#include <queue>

#include "base/names.hpp"
#include "batch/output_name.hpp"
#include "batch/walk.hpp"
#include "io/write.hpp"

namespace texup {
namespace fs = std::filesystem;
namespace {

bool is_folder(const Path& path) {
    std::error_code reported_later;
    return fs::is_directory(path, reported_later);
}

// Names a place in the file system one way, however it was reached. A link in the last part is not followed.
class Places {
public:
    std::string of(const Path& path) {
        const auto [folder, is_new] = folders_.try_emplace(path.parent_path().string());
        std::error_code reported_later;
        if (is_new) folder->second = fs::weakly_canonical(fs::absolute(path).parent_path(), reported_later);
        return (reported_later ? path : folder->second / path.filename()).string();
    }

private:
    std::map<std::string, Path> folders_;
};

class Planner {
public:
    explicit Planner(const Request& request) : request_(request), mark_(request.choices.settings.sizing.mark()) {}

    Plan run() {
        if (is_stream(request_.output) || std::ranges::any_of(request_.inputs, is_stream)) return with_streams();
        const bool to_file = output_is_a_file();
        std::vector<Path> files, folders;
        for (const Path& input : request_.inputs) (is_folder(input) ? folders : files).push_back(input);
        if (request_.listed) {
            for (const Path& path : *request_.listed) add_listed(path, folders);
        } else {
            for (const Path& folder : folders) add_folder(folder);
        }
        if (to_file)
            add({files[0], files[0].filename(), ""}, request_.output.parent_path(), request_.output.filename(), false);
        if (!to_file) add_files(files);
        refuse_clashes();
        refuse_broken_references();
        if (!folders.empty() && !request_.listed) name_idle_globs();
        add_families(files);
        if (request_.shards > 1) keep_shard();
        for (const Job& job : plan_.jobs) {
            if (job.family) job.family->expect(job.input);
        }
        return std::move(plan_);
    }

private:
    Plan with_streams() {
        if (request_.inputs.size() != 1 || request_.listed || is_folder(request_.inputs[0]) || request_.references)
            fail<UsageError>("standard input and output take one picture; name a file that is called - as ./-");
        const Path &input = request_.inputs[0], output = request_.output.empty() ? "-" : request_.output;
        if (!is_stream(output) && !output_is_a_file())
            fail<UsageError>("{}: standard input has no name to keep; name a file, such as big.png, or -",
                             output.string());
        const Choices choices = choices_for(is_stream(input) ? output.filename() : input.lexically_normal());
        const Format format = format_named_by(is_stream(output) ? Path("*" + choices.extension) : output);
        plan_.jobs.push_back({input, output, {}, {}, false, choices.settings, "", format});
        return std::move(plan_);
    }

    bool output_is_a_file() const {
        const Path& output = request_.output;
        if (!output.has_filename() || !output.has_extension() || is_folder(output)) return false;
        const bool one_file = request_.inputs.size() == 1 && !request_.listed && !is_folder(request_.inputs[0]);
        if (!one_file && format_named_by(output))
            fail<UsageError>("{}: several files need a folder as their output", output.string());
        if (!one_file) return false;
        if (!format_named_by(output))
            fail<UsageError>("{}: unknown extension; end the name in / if it is a folder", output.string());
        const std::string& extension = request_.choices.extension;
        if (writable_format(output) != format_named_by(extension.empty() ? output : Path("*" + extension)))
            fail<UsageError>("{}: --format names another format", output.string());
        return true;
    }

    Path output_for(const Path& folder) const {
        if (!request_.output.empty()) return request_.output;
        Path named = folder.lexically_normal();
        if (!named.has_filename()) named = named.parent_path();
        if (named.filename() == "." || named.filename() == "..") named = fs::canonical(folder);
        return named += mark_;
    }

    void add_folder(const Path& folder) {
        const Path output = output_for(folder);
        const size_t before = plan_.jobs.size() + plan_.passed_over;
        for (const Entry& entry : walk(folder, output)) add_found(entry, output);
        if (plan_.jobs.size() + plan_.passed_over == before)
            plan_.jobs.push_back({folder, {}, {}, {}, false, {}, "no textures in this folder"});
    }

    void add_found(const Entry& entry, const Path& output) {
        inputs_.push_back(entry.path);
        seen_.push_back(entry.relative);
        if (!entry.error.empty() && !any_matches(request_.exclude, entry.relative)) {
            plan_.jobs.push_back({entry.path, {}, {}, {}, false, {}, entry.error});
        } else if (entry.is_texture()) {
            add(entry, output, writable_name(entry.relative, entry.path, choices_for(entry.relative).extension), true);
        } else if (std::error_code other;
                   request_.copy_other && is_wanted(entry.relative) && fs::is_regular_file(entry.path, other)) {
            plan_.jobs.push_back({entry.path, output / entry.relative, output, entry.relative, true});
        } else {
            ++plan_.passed_over;
        }
    }

    // A listed path may start at the working folder or at an input folder.
    void add_listed(const Path& path, const std::vector<Path>& folders) {
        const auto inside = [](const Path& file, const Path& folder) {
            const Path relative =
                fs::absolute(file).lexically_normal().lexically_relative(fs::absolute(folder).lexically_normal());
            return relative.empty() || *relative.begin() == ".." ? Path() : relative;
        };
        for (const Path& folder : folders) {
            for (const Path& file : {folder / path, path}) {
                const Path relative = inside(file, folder);
                std::error_code absent;
                if (relative.empty() || !fs::exists(file, absent)) continue;
                return add_listed(folder / relative, relative, output_for(folder));
            }
        }
        if (!folders.empty())
            return plan_.jobs.push_back({path, {}, {}, {}, false, {}, "listed, but not found in the input folder"});
        if (std::error_code absent; !fs::exists(path, absent))
            return plan_.jobs.push_back({path, {}, {}, {}, false, {}, "listed, but not found"});
        if (request_.output.empty()) return is_folder(path) ? add_folder(path) : add_files({path});
        const Path relative = inside(path, ".");
        add_listed(path, relative.empty() ? path.filename() : relative, request_.output);
    }

    void add_listed(const Path& path, const Path& relative, const Path& output) {
        if (!is_folder(path)) return add_found({path, relative, ""}, output);
        for (const Entry& entry : walk(path, output))
            add_found({entry.path, (relative / entry.relative).lexically_normal(), entry.error}, output);
    }

    void add_files(const std::vector<Path>& files) {
        const auto relative = [](const Path& file) {
            return file.is_relative() ? file.lexically_normal() : file.filename();
        };
        const auto output_name = [&](const Path& name, const Path& file) {
            const std::string extension = choices_for(relative(file)).extension;
            // What a --dds-format is for, if a file is named with it.
            return writable_name(name, file,
                                 extension.empty() && !request_.write.dds_format.empty() ? ".dds" : extension);
        };
        std::set<std::string> marks;
        std::set<std::pair<Path, Path>> originals;
        for (const Path& file : files) {
            for (const Path& name : {file, output_name(file, file)})
                originals.emplace(Path(file).replace_extension(), name.extension());
            marks.insert(choices_for(relative(file)).settings.sizing.mark());
        }
        for (const Path& file : files) {
            const bool beside = request_.output.empty();
            if (const auto [original, has_mark] = unmarked(file, marks);
                beside && has_mark && originals.contains({original, file.extension()})) {
                plan_.earlier_outputs.push_back(file);
                continue;
            }
            const std::string mark = beside ? choices_for(relative(file)).settings.sizing.mark() : "";
            add({file, relative(file), ""}, beside ? file.parent_path() : request_.output,
                output_name(marked(file.filename(), mark), file), false);
        }
    }

    bool is_wanted(const Path& relative) const {
        return !choices_for(relative).skip && !any_matches(request_.exclude, relative) &&
               (request_.include.empty() || any_matches(request_.include, relative));
    }

    Choices choices_for(const Path& relative) const {
        Choices choices = request_.choices;
        for (const Rule& rule : request_.rules) {
            if (!rule.glob.matches(relative)) continue;
            for (const auto& change : rule.changes) change(choices);
        }
        return choices;
    }

    void add(const Entry& entry, const Path& folder, const Path& name, bool journalled) {
        if (!journalled) inputs_.push_back(entry.path);
        if (!journalled) seen_.push_back(entry.relative);
        if (!is_wanted(entry.relative)) {
            ++plan_.passed_over;
            return;
        }
        const Path journal = journalled || (request_.shards > 1 && !request_.output.empty()) ? folder : Path();
        Job job{entry.path, folder / name, journal, name, false, choices_for(entry.relative).settings};
        job.format = format_named_by(name);
        if (journalled && format_named_by(entry.path)->is_guest)
            job.otherwise = request_.copy_other ? entry.relative : Path();
        plan_.jobs.push_back(job);
        if (!request_.references) return;
        for (const Filter filter : {Filter::bilinear, Filter::bicubic, Filter::lanczos}) {
            job.relative = marked(name, "." + name_of(filter));
            job.output = folder / job.relative;
            job.settings.filter = filter;
            if (job.otherwise) job.otherwise = Path();
            plan_.jobs.push_back(job);
        }
    }

    // A file in a folder has the same relatives whichever of them a list, a glob or a shard picks.
    void add_families(const std::vector<Path>& named) {
        std::set<Path> files(named.begin(), named.end()), folders;
        for (const Job& job : plan_.jobs) {
            if (!job.copy && job.error.empty() && !files.contains(job.input)) folders.insert(job.input.parent_path());
        }
        for (const Path& earlier : plan_.earlier_outputs) files.erase(earlier);
        for (const Path& folder : folders) {
            std::error_code unlisted;
            for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, unlisted)) {
                const Path file = folder / entry.path().filename();
                if (Entry{file, {}, ""}.is_texture()) files.insert(file);
            }
        }
        const auto families = find_families({files.begin(), files.end()});
        for (Job& job : plan_.jobs) {
            if (const auto found = families.find(job.input); !job.copy && found != families.end())
                job.family = found->second;
        }
    }

    void refuse_clashes() {
        Places places;
        std::set<std::string> inputs;
        for (const Path& input : inputs_) {
            inputs.insert(places.of(input));
            if (std::error_code broken; fs::is_symlink(input, broken))
                inputs.insert(fs::canonical(input, broken).string());
        }
        // An input that is named twice is done once.
        std::set<std::pair<std::string, std::string>> seen;
        std::erase_if(plan_.jobs, [&](const Job& job) {
            return job.error.empty() && !seen.emplace(places.of(job.input), places.of(job.output)).second;
        });
        std::map<std::string, Job*> writers;
        for (Job& job : plan_.jobs) {
            if (!job.error.empty()) continue;
            const std::string place = places.of(job.output);
            Job& first = *writers.try_emplace(place, &job).first->second;
            const auto clash = [&](const Job& other) {
                return fmt::format("{} would also be written from {}", job.output.string(), other.input.string());
            };
            if (inputs.contains(place)) {
                job.error = fmt::format("its output {} is an input", job.output.string());
            } else if (&first != &job) {
                job.error = clash(first);
                first.error = clash(job);
            }
        }
    }

    // A model that is copied as it is would name textures that have become another format.
    void refuse_broken_references() {
        std::set<std::string> gone;
        for (const Job& job : plan_.jobs) {
            if (job.error.empty() && job.input.extension() != job.output.extension())
                gone.insert(lower_case(job.input.extension().string()));
        }
        for (Job& job : plan_.jobs) {
            const std::string kind = lower_case(job.input.extension().string());
            if (!job.copy || gone.empty() || (kind != ".gltf" && kind != ".mtl")) continue;
            const std::string text =
                lower_case(std::string(text_of(about(job.input.string(), [&] { return read_file(job.input); }))));
            const auto named = std::ranges::find_if(
                gone, [&](const std::string& extension) { return text.find(extension) != std::string::npos; });
            if (named != gone.end())
                job.error = fmt::format(
                    "it names {} files, which get another extension; leave out --format, or --exclude it", *named);
        }
    }

    // One that matches nothing is most often mistyped.
    void name_idle_globs() {
        const auto check = [&](const Glob& glob) {
            if (std::ranges::none_of(seen_, [&](const Path& relative) { return glob.matches(relative); }))
                plan_.idle_globs.push_back(glob.pattern());
        };
        std::ranges::for_each(request_.include, check);
        std::ranges::for_each(request_.exclude, check);
        for (const Rule& rule : request_.rules) check(rule.glob);
    }

    // The largest files first, each to the shard that has least.
    void keep_shard() {
        constexpr uintmax_t cost_of_a_file = 16384;
        std::vector<std::tuple<uintmax_t, Path, size_t>> order;
        for (const Job& job : plan_.jobs) {
            std::error_code absent;
            const uintmax_t size = fs::file_size(job.input, absent);
            order.emplace_back(cost_of_a_file + (absent ? 0 : size), job.relative, order.size());
        }
        std::ranges::sort(order, std::greater{});
        using Load = std::pair<uintmax_t, int>;
        std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
        for (int shard = 1; shard <= std::min<int64_t>(request_.shards, std::ssize(order)); ++shard)
            loads.emplace(0, shard);
        std::map<size_t, Job> own;
        for (const auto& [cost, name, index] : order) {
            const auto [load, shard] = loads.top();
            loads.pop();
            loads.emplace(load + cost, shard);
            if (shard == request_.shard) own[index] = std::move(plan_.jobs[index]);
        }
        plan_.jobs.clear();
        for (auto& [index, job] : own) plan_.jobs.push_back(std::move(job));
    }

    const Request& request_;
    std::string mark_;
    std::vector<Path> inputs_;  // also those passed over, which no output may replace either
    std::vector<Path> seen_;    // the same, as globs see them
    Plan plan_;
};

}  // namespace

Plan make_plan(const Request& request) { return Planner(request).run(); }

}  // namespace texup
