#pragma once

#include "commands.hpp"
#include "report/judge.hpp"

namespace texup::cli {

// The gates and outputs that `compare` and `evaluate` share.
class ScoringOptions {
public:
    void add_to(CLI::App& app);

    // Gets the report from `score`, checks it against the baseline, and writes it in every form that was asked for.
    ExitCode run(const std::vector<Path>& inputs, const std::function<Report(const Judging&)>& score);

private:
    void write(const Report& report) const;

    Judging judging_;
    std::set<Metric> metrics_;
    Path lpips_, junit_, html_, baseline_;
    double tolerance_ = 1;
    bool json_ = false;
};

}  // namespace texup::cli
