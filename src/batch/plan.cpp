#include "batch/plan.hpp"

#include <map>

#include "base/names.hpp"
#include "batch/output_name.hpp"
#include "batch/survey.hpp"
#include "batch/vetting.hpp"
#include "batch/walk.hpp"
#include "io/write.hpp"

namespace texup {
namespace fs = std::filesystem;
namespace {

bool is_folder(const Path& path) {
    std::error_code reported_later;
    return fs::is_directory(path, reported_later);
}

class Planner {
public:
    Planner(const Request& request, const Store& store) : request_(request), store_(store), survey_(store) {}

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
            add({files[0], files[0].filename(), ""}, request_.output.parent_path(), request_.output.filename(), {});
        if (!to_file) add_files(files);
        // An asset's own plan knows which of its files a glob matches.
        if (!folders.empty() && !request_.listed && !has_assets()) name_idle_globs();
        if (closed_packs_ > 0)
            plan_.notes.push_back(fmt::format("{} of the files are zip packs, which --packs opens", closed_packs_));
        const auto is_dds = [](const Job& job) { return lower_case(job.output.extension().string()) == ".dds"; };
        if (!request_.write.dds_format.empty() && !folders.empty() && !has_assets() &&
            std::ranges::none_of(plan_.jobs, is_dds))
            plan_.notes.emplace_back("no output is a DDS, so --dds-format does nothing; add --format dds to convert");
        add_linked_files();
        return finished(with_relatives(files), request_.shards);
    }

    // An asset is a folder by another name. All that has no job, or a job to copy it, stays as it is.
    Plan run_inside(const Asset& asset, const Job& job) {
        std::vector<Path> files;
        for (const Asset::Member& member : asset.members()) {
            files.push_back(asset.path_of(member.name));
            survey_.add(files.back(), member.use);
        }
        survey_.add_folder(asset.path(), files);
        const Path output = job.asset->output;
        for (size_t i = 0; i < files.size(); ++i) {
            const Path& name = asset.members()[i].name;
            add_found({files[i], job.asset->seen_as / name, ""}, output, name, asset.path());
        }
        if (job.asset->seen_as.empty()) name_idle_globs();
        add_linked_files();
        std::erase_if(files, [](const Path& file) { return !Entry{file, {}, ""}.is_texture(); });
        return finished(files, 1);
    }

private:
    bool is_inside() const { return &store_ != &disk(); }
    bool has_assets() const {
        return std::ranges::any_of(plan_.jobs, [](const Job& job) { return job.asset.has_value(); });
    }

    // `textures` are those that may belong together.
    Plan finished(const std::vector<Path>& textures, int shards) {
        const auto families =
            find_families(store_, textures, [this](const Path& file) { return survey_.use_of(file).material; });
        for (Job& job : plan_.jobs) {
            job.store = &store_;
            if (job.copy) continue;
            job.use = survey_.use_of(job.input);
            if (const auto found = families.find(job.input); found != families.end()) job.family = found->second;
        }
        refuse_clashes(plan_.jobs, inputs_);
        refuse_broken_references(plan_.jobs);
        if (shards > 1) keep_shard(plan_.jobs, request_.shard, shards);
        for (const Job& job : plan_.jobs) {
            if (job.family) job.family->expect(job.input);
        }
        return std::move(plan_);
    }

    Plan with_streams() {
        if (request_.inputs.size() != 1 || request_.listed || is_folder(request_.inputs[0]) || request_.references)
            fail<UsageError>("standard input and output take one picture; name a file that is called - as ./-");
        const Path &input = request_.inputs[0], output = request_.output.empty() ? "-" : request_.output;
        if (asset_type(input) != AssetType::none)
            fail<UsageError>("{}: a model or a pack is written to a file, not to standard output", input.string());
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
        if (!one_file && (format_named_by(output) || asset_type(output) != AssetType::none))
            fail<UsageError>("{}: several files need a folder as their output", output.string());
        if (!one_file) return false;
        if (const Path& input = request_.inputs[0]; asset_type(input) != AssetType::none) {
            const bool alike = asset_type(input) == AssetType::pack
                                   ? asset_type(output) == AssetType::pack
                                   : lower_case(input.extension().string()) == lower_case(output.extension().string());
            if (!alike)
                fail<UsageError>("{}: the output must end in {}, or in / if it is a folder", output.string(),
                                 input.extension().string());
            return true;
        }
        if (!format_named_by(output))
            fail<UsageError>("{}: unknown extension; texup writes {}, and a folder's name may end in /",
                             output.string(), writable_extensions());
        const std::string& extension = request_.choices.extension;
        if (writable_format(output) != format_named_by(extension.empty() ? output : Path("*" + extension)))
            fail<UsageError>("{}: --format names another format", output.string());
        return true;
    }

    Path output_for(const Path& folder) const {
        return request_.output.empty() ? marked_folder(folder, request_.choices.settings.sizing.mark())
                                       : request_.output;
    }

    // Once for each folder, and whole, so that a file's use is the same whichever others a list picks.
    const std::vector<Entry>& surveyed(const Path& folder) {
        const auto [place, is_new] = walked_.try_emplace(folder);
        if (!is_new) return place->second;
        place->second = walk(folder, output_for(folder));
        std::vector<Path> files(place->second.size());
        std::ranges::transform(place->second, files.begin(), &Entry::path);
        survey_.add_folder(folder, files);
        return place->second;
    }

    void add_folder(const Path& folder) {
        const Path output = output_for(folder);
        const size_t before = plan_.jobs.size() + plan_.passed_over;
        for (const Entry& entry : surveyed(folder)) add_found(entry, output, entry.relative, folder);
        if (plan_.jobs.size() + plan_.passed_over == before)
            plan_.jobs.push_back({folder, {}, {}, {}, false, {}, "no textures in this folder"});
    }

    // `name` leads from `root` to the file.
    void add_found(const Entry& entry, const Path& output, const Path& name, const Path& root) {
        inputs_.push_back(entry.path);
        seen_.push_back(entry.relative);
        const AssetType type = asset_type(name);
        const bool opens = type == AssetType::model || (type == AssetType::pack && request_.packs && !is_inside());
        closed_packs_ += type == AssetType::pack && !opens;
        const std::string extension = entry.is_texture() ? choices_for(entry.relative).extension : "";
        // Inside an asset, a file of another format would take the original's place.
        const Path written = opens ? name : writable_name(name, entry.path, extension);
        if (!entry.error.empty() && !any_matches(request_.exclude, entry.relative)) {
            plan_.jobs.push_back({entry.path, {}, {}, {}, false, {}, entry.error});
        } else if (opens || (entry.is_texture() && (!is_inside() || !extension.empty() || written == name))) {
            add(entry, output, written, root);
        } else if (std::error_code other;
                   request_.copy_other && is_wanted(entry.relative) && fs::is_regular_file(entry.path, other)) {
            plan_.jobs.push_back({entry.path, output / name, output, name, true});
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
                surveyed(folder);
                return add_listed(folder / relative, relative, output_for(folder), folder);
            }
        }
        if (!folders.empty())
            return plan_.jobs.push_back({path, {}, {}, {}, false, {}, "listed, but not found in the input folder"});
        if (std::error_code absent; !fs::exists(path, absent))
            return plan_.jobs.push_back({path, {}, {}, {}, false, {}, "listed, but not found"});
        if (request_.output.empty()) return is_folder(path) ? add_folder(path) : add_files({path});
        const Path relative = inside(path, ".");
        add_listed(path, relative.empty() ? path.filename() : relative, request_.output,
                   relative.empty() ? path.parent_path() / "." : ".");
    }

    void add_listed(const Path& path, const Path& relative, const Path& output, const Path& root) {
        if (!is_folder(path)) return add_found({path, relative, ""}, output, relative, root);
        for (const Entry& entry : walk(path, output)) {
            const Path name = (relative / entry.relative).lexically_normal();
            add_found({entry.path, name, entry.error}, output, name, root);
        }
    }

    void add_files(const std::vector<Path>& files) {
        const auto relative = [](const Path& file) {
            return file.is_relative() ? file.lexically_normal() : file.filename();
        };
        const auto output_name = [&](const Path& name, const Path& file) {
            if (asset_type(file) != AssetType::none) return name;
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
                output_name(marked(file.filename(), mark), file), {});
        }
    }

    bool is_left_out(const Path& relative) const {
        return choices_for(relative).skip || any_matches(request_.exclude, relative);
    }
    bool is_included(const Path& relative) const {
        return request_.include.empty() || any_matches(request_.include, relative);
    }
    bool is_wanted(const Path& relative) const { return !is_left_out(relative) && is_included(relative); }

    Choices choices_for(const Path& relative) const {
        Choices choices = request_.choices;
        for (const Rule& rule : request_.rules) {
            if (!rule.glob.matches(relative)) continue;
            for (const auto& change : rule.changes) change(choices);
        }
        return choices;
    }

    // `root` is the folder that it was found in, or empty for a file that was named.
    void add(const Entry& entry, const Path& folder, const Path& name, const Path& root) {
        const bool found = !root.empty(), is_asset = asset_type(entry.path) != AssetType::none;
        if (!found) inputs_.push_back(entry.path);
        if (!found) seen_.push_back(entry.relative);
        // A glob may include only some of what an asset holds.
        if (is_asset ? is_left_out(entry.relative) : !is_wanted(entry.relative)) {
            ++plan_.passed_over;
            return;
        }
        const bool journalled = !is_inside() && (found || (request_.shards > 1 && !request_.output.empty()));
        Job job{entry.path, folder / name, journalled ? folder : Path(),
                name,       false,         choices_for(entry.relative).settings};
        if (is_asset) return add_asset(job, entry.relative, root);
        job.format = format_named_by(name);
        if (found && format_named_by(entry.path)->is_guest)
            job.otherwise = request_.copy_other && !is_inside() ? entry.relative : Path();
        plan_.jobs.push_back(job);
        if (!request_.references || is_inside()) return;
        for (const Filter filter : {Filter::bilinear, Filter::bicubic, Filter::lanczos}) {
            job.relative = marked(name, "." + name_of(filter));
            job.output = folder / job.relative;
            job.settings.filter = filter;
            if (job.otherwise) job.otherwise = Path();
            plan_.jobs.push_back(job);
        }
    }

    void add_asset(Job job, const Path& relative, const Path& root) {
        const bool is_model = asset_type(job.input) == AssetType::model, found = !root.empty();
        job.asset = {job.output, found ? root : job.input.parent_path(), found || is_model ? relative : Path(),
                     !found || is_included(relative)};
        try {
            if (is_model) check_model_format(choices_for(relative).extension);
        } catch (const Error& error) {
            job.error = error.what();
        }
        plan_.jobs.push_back(job);
    }

    // The job for a file that a model names, as if it had been found beside it. `kept` is where its copy belongs.
    Job linked_job(const Job& model, const Asset::Link& link, Path& kept) const {
        const Path way = way_to(link.file, model.input.parent_path());
        const Path seen_as = (model.asset->seen_as.parent_path() / way).lexically_normal();
        const Choices choices = choices_for(seen_as);
        const bool enlarges = link.type == Asset::Link::Type::image && is_wanted(seen_as);
        kept = tidied(model.output.parent_path() / way);
        Path output = enlarges ? writable_name(kept, link.file, choices.extension) : kept;
        if (std::error_code absent;
            (enlarges || link.type == Asset::Link::Type::host) && fs::equivalent(kept, link.file, absent))
            output = marked(output, choices.settings.sizing.mark());
        const Path relative = way_to(output, model.folder.empty() ? model.output.parent_path() : model.folder);
        return {link.file, output,           model.folder, relative,
                !enlarges, choices.settings, "",           enlarges ? format_named_by(output) : nullptr};
    }

    // Gives each file that a model names a job, unless it has one, and tells the model where that writes.
    void add_linked_files() {
        if (!has_assets()) return;
        std::vector<Job> models;
        std::map<Path, Job> writers;
        for (const Job& job : plan_.jobs) {
            if (job.asset) models.push_back(job);
            writers.try_emplace(tidied(job.input), job);
        }
        std::erase_if(plan_.jobs, [](const Job& job) { return job.asset.has_value(); });
        std::set<Path> hosts;
        std::map<Path, Path> kept;
        std::vector<Job> last;  // an asset's jobs stand together, so that they share its work
        for (Job& model : models) {
            const bool has_links = model.error.empty() && asset_type(model.input) == AssetType::model;
            const std::vector<Asset::Link> links =
                has_links ? survey_.links_of(model.input, model.asset->root) : std::vector<Asset::Link>{};
            for (const Asset::Link& link : links)
                model.asset->is_included = model.asset->is_included || writers.contains(link.file);
            std::map<std::string, Job> own_hosts;
            for (const Asset::Link& link : links) {
                Path copy;
                const Job job = linked_job(model, link, copy);
                std::error_code absent;
                if (link.type == Asset::Link::Type::host) {
                    hosts.insert(link.file);
                    own_hosts[link.uri] = job;
                } else if (model.asset->is_included && writers.try_emplace(link.file, job).second &&
                           !fs::equivalent(job.output, link.file, absent)) {
                    plan_.jobs.push_back(job);
                }
                inputs_.push_back(link.file);
                const Job& writer =
                    own_hosts.contains(link.uri) || !writers.contains(link.file) ? job : writers[link.file];
                model.asset->links.push_back({link.uri, writer.input, writer.output, copy});
                if (!writer.copy && !fs::equivalent(copy, link.file, absent)) kept[writer.output] = copy;
            }
            for (const auto& [uri, job] : own_hosts) {
                Job& host = last.emplace_back(model);
                host.output = job.output;
                host.relative = job.relative;
                host.asset->host = {uri, job.input, job.output, {}};
            }
            last.push_back(model);
        }
        std::erase_if(plan_.jobs, [&](const Job& job) { return hosts.contains(tidied(job.input)); });
        for (Job& job : plan_.jobs) job.kept = kept.contains(job.output) ? kept[job.output] : Path();
        plan_.jobs.insert(plan_.jobs.end(), last.begin(), last.end());
    }

    // A file in a folder has the same relatives whichever of them a list, a glob or a shard picks.
    std::vector<Path> with_relatives(const std::vector<Path>& named) const {
        std::set<Path> files(named.begin(), named.end()), folders;
        for (const Job& job : plan_.jobs) {
            if (!job.copy && job.error.empty() && !files.contains(job.input)) folders.insert(job.input.parent_path());
        }
        std::erase_if(files, [](const Path& file) { return asset_type(file) != AssetType::none; });
        for (const Path& earlier : plan_.earlier_outputs) files.erase(earlier);
        for (const Path& folder : folders) {
            std::error_code unlisted;
            for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, unlisted)) {
                const Path file = folder / entry.path().filename();
                if (Entry{file, {}, ""}.is_texture()) files.insert(file);
            }
        }
        return {files.begin(), files.end()};
    }

    // One that matches nothing is most often mistyped.
    void name_idle_globs() {
        const auto check = [&](const Glob& glob) {
            if (std::ranges::none_of(seen_, [&](const Path& relative) { return glob.matches(relative); }))
                plan_.notes.push_back(fmt::format("the glob '{}' matches no file", glob.pattern()));
        };
        std::ranges::for_each(request_.include, check);
        std::ranges::for_each(request_.exclude, check);
        for (const Rule& rule : request_.rules) check(rule.glob);
    }

    const Request& request_;
    const Store& store_;
    Survey survey_;
    std::map<Path, std::vector<Entry>> walked_;
    size_t closed_packs_ = 0;
    std::vector<Path> inputs_;  // also those passed over, which no output may replace either
    std::vector<Path> seen_;    // the same, as globs see them
    Plan plan_;
};

}  // namespace

Plan make_plan(const Request& request) { return Planner(request, disk()).run(); }

Plan plan_inside(const Asset& asset, const Job& job, const Request& request) {
    return Planner(request, asset).run_inside(asset, job);
}

}  // namespace texup
