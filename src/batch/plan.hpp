#pragma once

#include "base/glob.hpp"
#include "io/output.hpp"
#include "texture/treatment.hpp"

namespace texup {

// Settings for the files that a glob matches. What is empty stays as it was.
struct Rule {
    Glob glob;
    Settings settings{};
    std::optional<bool> skip{};
};

struct Request {
    std::vector<Path> inputs;
    std::optional<std::vector<Path>> listed;  // only these files
    Path output;                              // may be empty
    std::string extension;                    // for every output, with its dot; may be empty
    std::vector<Glob> include, exclude;
    std::vector<Rule> rules;
    bool references = false, copy_other = false;
    int shard = 1, shards = 1;
    int max_size = INT32_MAX;  // from this side on, a texture is large enough
    int max_side = ReadOptions{}.max_side;
    Existing existing = Existing::keep;
    bool dry_run = false;
    Settings settings;
    WriteOptions write;
};

// One output.
struct Job {
    Path input, output;
    Path folder;    // that holds the journal; empty for none
    Path relative;  // of the output, to that folder
    bool copy = false;
    Settings settings{};
    std::string error{};  // why it cannot be done
};

struct Plan {
    std::vector<Job> jobs;
    size_t passed_over = 0;
    std::vector<Path> earlier_outputs;  // named as inputs, as by *.png, and left alone
};

// Looks at names and sizes, and writes nothing.
Plan make_plan(const Request& request);

}  // namespace texup
