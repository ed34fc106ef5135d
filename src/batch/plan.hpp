#pragma once

#include "asset/asset.hpp"
#include "base/glob.hpp"
#include "batch/family.hpp"
#include "io/codec.hpp"
#include "texture/treatment.hpp"

namespace texup {

// What may differ from file to file.
struct Choices {
    Settings settings;
    std::string extension;  // of the output, with its dot; empty keeps the input's
    bool skip = false;
};

// Changes them for the files that a glob matches.
struct Rule {
    Glob glob;
    std::vector<std::function<void(Choices&)>> changes{};
};

// As an input or an output, this stands for the request's stream.
inline bool is_stream(const Path& path) { return path == "-"; }

struct Request {
    std::vector<Path> inputs;
    std::optional<std::vector<Path>> listed;  // only these files
    Path output;                              // may be empty
    std::istream* input_stream = nullptr;
    std::ostream* output_stream = nullptr;
    std::vector<Glob> include, exclude;
    std::vector<Rule> rules;
    bool references = false, copy_other = false;
    bool packs = false;  // that are found in a folder are opened
    int shard = 1, shards = 1;
    int max_size = INT32_MAX;  // from this side on, a texture is large enough
    Existing existing = Existing::keep;
    bool dry_run = false;
    Choices choices;
    WriteOptions write;
};

// What a job needs to write a model or a pack.
struct AssetJob {
    // A file that a model names: where its job writes, and where it is if that fails.
    struct Link {
        std::string uri;
        Path input, output, kept;
    };

    Path output;       // of the asset itself
    Path root;         // outside which it reads nothing
    Path seen_as;      // by globs, before the names of its members
    bool is_included;  // even if none of those is
    std::vector<Link> links{};
    Link host{};  // the buffer that this job writes, if not the asset itself
};

// One output.
struct Job {
    Path input, output;
    Path folder;    // that holds the journal; empty for none
    Path relative;  // of the output, to that folder
    bool copy = false;
    Settings settings{};
    std::string error{};      // why it cannot be done
    Format format = nullptr;  // of the output; null for the input's

    // Set for a file in a folder that may turn out to be no still picture: where to copy it then, or else empty.
    std::optional<Path> otherwise{};

    std::shared_ptr<Family> family{};
    const Store* store = &disk();  // that holds the input
    Use use{};
    Path kept{};  // where to copy it if it fails, because a model needs it
    std::optional<AssetJob> asset{};
};

struct Plan {
    std::vector<Job> jobs;
    size_t passed_over = 0;
    std::vector<Path> earlier_outputs;  // named as inputs, as by *.png, and left alone
    std::vector<std::string> notes;
};

// Looks at names, sizes and models, and writes nothing.
Plan make_plan(const Request& request);

// For the members of the asset that `job` has opened. It must outlive the plan.
Plan plan_inside(const Asset& asset, const Job& job, const Request& request);

}  // namespace texup
