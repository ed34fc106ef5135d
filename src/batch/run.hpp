#pragma once

#include "batch/plan.hpp"

namespace texup {

// In a dry run, what would happen.
enum class Status { upscaled, copied, current, failed };
constexpr auto names(Status) { return std::array{"upscaled", "copied", "current", "failed"}; }

struct Outcome {
    Status status = Status::failed;
    std::string error{};

    // Of a texture that was read.
    int width = 0, height = 0;
    std::string kind{}, edge{}, method{};
    std::vector<std::string> reasons{}, notes{};
};

// One outcome for each job. `done` hears of each as it ends, one at a time.
std::vector<Outcome> run_plan(const Plan& plan, const Request& request,
                              const std::function<void(const Job&, const Outcome&)>& done);

}  // namespace texup
