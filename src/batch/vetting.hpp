#pragma once

#include "batch/plan.hpp"

// The last steps of a plan.
namespace texup {

// Fails the jobs that would write one file, or over any input. A job that stands twice is done once.
void refuse_clashes(std::vector<Job>& jobs, const std::vector<Path>& all_inputs);

// Fails the copy of a material file that would name textures which have become another format.
void refuse_broken_references(std::vector<Job>& jobs);

// Keeps one of `shards` parts, counted from 1. The largest files go first, each to the part that has least.
void keep_shard(std::vector<Job>& jobs, int kept, int shards);

}  // namespace texup
