#include "batch/vetting.hpp"

#include <queue>
#include <set>

#include "base/names.hpp"

namespace texup {
namespace fs = std::filesystem;
namespace {

// Names a place in the file system one way, however it was reached. A link in the last part is not followed.
class Places {
public:
    std::string of(const Path& path) {
        const auto [folder, is_new] = folders_.try_emplace(path.parent_path().string());
        std::error_code reported_later;
        if (is_new) folder->second = fs::weakly_canonical(fs::absolute(path).parent_path(), reported_later);
        const std::string place = (reported_later ? path : folder->second / path.filename()).string();
        return as_file_system_sees(place);
    }

private:
    std::map<std::string, Path> folders_;
};

}  // namespace

void refuse_clashes(std::vector<Job>& jobs, const std::vector<Path>& all_inputs) {
    Places places;
    std::set<std::string> inputs;
    for (const Path& input : all_inputs) {
        inputs.insert(places.of(input));
        if (std::error_code broken; fs::is_symlink(input, broken)) inputs.insert(fs::canonical(input, broken).string());
    }
    // An input that is named twice is done once.
    std::set<std::pair<std::string, std::string>> seen;
    std::erase_if(jobs, [&](const Job& job) {
        return job.error.empty() && !seen.emplace(places.of(job.input), places.of(job.output)).second;
    });
    std::map<std::string, Job*> writers;
    for (Job& job : jobs) {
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

void refuse_broken_references(std::vector<Job>& jobs) {
    std::set<std::string> gone;
    for (const Job& job : jobs) {
        if (job.error.empty() && job.input.extension() != job.output.extension())
            gone.insert(lower_case(job.input.extension().string()));
    }
    for (Job& job : jobs) {
        const std::string kind = lower_case(job.input.extension().string());
        if (!job.copy || gone.empty() || kind != ".mtl") continue;
        const std::string text =
            lower_case(std::string(text_of(about(job.input.string(), [&] { return job.store->read(job.input); }))));
        const auto named = std::ranges::find_if(
            gone, [&](const std::string& extension) { return text.find(extension) != std::string::npos; });
        if (named != gone.end())
            job.error = fmt::format(
                "it names {} files, which get another extension; leave out --format, or --exclude it", *named);
    }
}

void keep_shard(std::vector<Job>& jobs, int kept, int shards) {
    constexpr uintmax_t cost_of_a_file = 16384;
    std::vector<std::tuple<uintmax_t, Path, size_t>> order;
    order.reserve(jobs.size());
    for (const Job& job : jobs) {
        order.emplace_back(cost_of_a_file + job.store->size(job.input), job.relative, order.size());
    }
    std::ranges::sort(order, std::greater{});
    using Load = std::pair<uintmax_t, int>;
    std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
    for (int shard = 1; shard <= std::min<int64_t>(shards, std::ssize(order)); ++shard) loads.emplace(0, shard);
    std::map<size_t, Job> own;
    for (const auto& [cost, name, index] : order) {
        const auto [load, shard] = loads.top();
        loads.pop();
        loads.emplace(load + cost, shard);
        if (shard == kept) own[index] = std::move(jobs[index]);
    }
    jobs.clear();
    for (auto& [index, job] : own) jobs.push_back(std::move(job));
}

}  // namespace texup
