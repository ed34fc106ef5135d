#include "batch/asset_work.hpp"

#include <utility>

#include "base/error.hpp"
#include "batch/freshness.hpp"

namespace texup {

AssetWork::AssetWork(const Job& job, const Request& request, const Failures& failed)
    : request_(request),
      output_(job.asset->output),
      asset_(asset_type(job.input) == AssetType::pack ? open_pack(*job.store, job.input)
                                                      : open_model(*job.store, job.input, job.asset->root)),
      plan_(plan_inside(*asset_, job, request)),
      is_wanted_(job.asset->is_included || !plan_.jobs.empty()) {
    for (const Job& member : plan_.jobs)
        fingerprint_ += member.relative.generic_string() + member.error + options_hash(member, request);
    for (const AssetJob::Link& link : job.asset->links) {
        if (failed.contains(link.input) && !failed.at(link.input))
            fail("it is not written, because it needs {}", link.input.string());
        const Path way = way_to(failed.contains(link.input) ? link.kept : link.output, output_.parent_path());
        asset_->relink(link.uri, way);
        fingerprint_ += way.generic_string();
    }
    for (const Asset::Link& link : asset_->links()) {
        if (link.type == Asset::Link::Type::host) fingerprint_ += hash_of(job.store->read(link.file));
    }
}

Outcome AssetWork::run(const Listener& listener) {
    Outcome outcome{is_wanted_ ? Status::packed : Status::passed_over};
    if (!is_wanted_ || std::exchange(has_run_, true)) return outcome;
    std::vector<Path> wanted;
    for (const Job& job : plan_.jobs) {
        if (!job.copy) wanted.push_back(job.input);
    }
    asset_->prepare(wanted, output_);
    outcome.notes = asset_->notes();
    outcome.notes.insert(outcome.notes.end(), plan_.notes.begin(), plan_.notes.end());
    if (plan_.jobs.empty() && asset_->links().empty() && outcome.notes.empty())
        outcome.notes.emplace_back("it has no texture to upscale, so it stays as it is");
    outcome.inside = run_plan(plan_, request_, listener, asset_.get());
    is_whole_ = outcome.inside.count(Status::failed) == 0;
    return outcome;
}

}  // namespace texup
