#pragma once

#include "batch/run.hpp"

namespace texup {

// The inputs that have failed, and whether each is kept.
using Failures = std::map<Path, bool>;

// One asset of a run: the plan for what is in it, and the outcome, which its jobs share.
class AssetWork {
public:
    // Opens it, and decodes no texture. The links to `failed` inputs lead to where those are kept.
    AssetWork(const Job& job, const Request& request, const Failures& failed);

    // Changes with all that decides its output, apart from its own bytes.
    const std::string& fingerprint() const { return fingerprint_; }

    // Does the textures in it, the first time.
    Outcome run(const Listener& listener);

    // False if one of them failed, and was kept.
    bool is_whole() const { return is_whole_; }

    void write(const Job& job, Sink& sink) { asset_->write(sink, job.asset->host.uri); }

private:
    const Request& request_;
    Path output_;
    std::unique_ptr<Asset> asset_;
    Plan plan_;
    std::string fingerprint_;
    bool is_wanted_, has_run_ = false, is_whole_ = true;
};

}  // namespace texup
