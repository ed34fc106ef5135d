#pragma once

#include "base/option.hpp"
#include "batch/plan.hpp"

namespace texup {

// Those that may differ from file to file, so that a section of a configuration takes them too.
std::vector<Option<Choices>> choice_options();

// Those, and the ones that hold for a whole run.
std::vector<Option<Request>> request_options();

// One path on each line, as editors and `find` write them.
std::vector<Path> paths_in_list(const std::string& bytes);

}  // namespace texup
