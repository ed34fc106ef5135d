#pragma once

#include "batch/convert.hpp"
#include "batch/plan.hpp"

namespace texup {

// In a dry run, what would happen. `packed` is an asset, whose textures have outcomes of their own.
enum class Status { upscaled, copied, current, failed, passed_over, packed };
constexpr auto names(Status) { return std::array{"upscaled", "copied", "current", "failed", "passed_over", "packed"}; }

struct Outcome;

struct Outcomes {
    std::vector<Outcome> files;  // in the plan's order, each asset after its textures
    size_t passed_over = 0;      // those that the plan left out, and those that turned out to be no texture

    size_t count(Status status) const;
};

struct Outcome {
    Status status = Status::failed;
    std::string error{};

    // Of a texture that was read.
    Size before{}, after{};
    std::string kind{}, edge{}, method{};
    std::vector<std::string> reasons{}, notes{};
    bool is_picture = true;

    std::vector<std::string> doubts{};
    std::optional<Glimpse> glimpse{};

    Path input{}, output{};
    bool is_kept = false;    // it failed, and a model can name the original in its place
    bool is_member = false;  // of an asset
    Outcomes inside{};       // an asset's, until they join those of its run
};

// Threads may call these at once.
struct Listener {
    std::function<void(size_t jobs)> planned;  // again for each asset that is opened
    std::function<void(const Outcome&)> done;
    std::function<int()> glimpse_side = nullptr;  // if outcomes are to have pictures
};

// With `target`, the plan is for that asset's members, and the results go into it.
Outcomes run_plan(const Plan& plan, const Request& request, const Listener& listener, Asset* target = nullptr);

}  // namespace texup
