#pragma once

#include "batch/plan.hpp"

namespace texup {

// In a dry run, what would happen.
enum class Status { upscaled, copied, current, failed, passed_over };
constexpr auto names(Status) { return std::array{"upscaled", "copied", "current", "failed", "passed_over"}; }

struct Outcome {
    Status status = Status::failed;
    std::string error{};

    // Of a texture that was read.
    Size before{}, after{};
    std::string kind{}, edge{}, method{};
    std::vector<std::string> reasons{}, notes{};
    bool is_picture = true;
};

// Those that the plan left out, and those that turned out to be no texture.
size_t passed_over(const Plan& plan, const std::vector<Outcome>& outcomes);

// One outcome for each job. `done` hears of each as it ends, one at a time.
std::vector<Outcome> run_plan(const Plan& plan, const Request& request,
                              const std::function<void(const Job&, const Outcome&)>& done);

}  // namespace texup
