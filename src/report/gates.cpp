#include "report/gates.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace texup {
namespace {

// Zero for a perfect result.
double error_of(Metric metric, double score) {
    return is_psnr(metric) ? std::pow(10, -score / 10) : metric == Metric::ssim ? 1 - score : score;
}

std::string where(const Scores& scores, Metric metric) {
    const auto place = scores.places.find(metric);
    return place == scores.places.end() ? "" : fmt::format(" at ({}, {})", place->second.x, place->second.y);
}

void compare_with(const Result& before, double tolerance, Result& result) {
    for (const auto& [metric, old] : before.scores) {
        if (metric == Metric::grid) continue;  // no error: it is best at 1
        // Instruction sets differ in their last bit, which moves a texel by a step now and then.
        const double noise = metric == Metric::psnr        ? 1e-12
                             : metric == Metric::tile_psnr ? 1e-7
                             : metric >= Metric::error     ? 1
                                                           : 1e-5;
        const auto now = result.scores.find(metric);
        if (now == result.scores.end()) {
            result.failures.push_back(fmt::format("the baseline has {}, which was not measured now", label_of(metric)));
        } else if (!(error_of(metric, now->second) <= error_of(metric, old) * (1 + tolerance) + noise)) {
            result.failures.push_back(fmt::format("{} {}{} is worse than the baseline's {}", label_of(metric),
                                                  format_score(metric, now->second), where(result.scores, metric),
                                                  format_score(metric, old)));
        }
    }
}

}  // namespace

void apply_gates(const Gates& gates, Result& result) {
    if (gates.empty() || !result.failures.empty()) return;
    bool judged = false;
    for (const auto& [metric, limit] : gates) {
        const auto score = result.scores.find(metric);
        if (score == result.scores.end()) continue;
        judged = true;
        const double value = score->second;
        if (higher_is_better(metric) ? value >= limit : value <= limit) continue;
        const std::string rounded = format_score(metric, value);
        result.failures.push_back(fmt::format(
            "{} {}{} is {} of {}", label_of(metric),
            rounded == format_score(metric, limit) ? fmt::format("{}", value) : rounded, where(result.scores, metric),
            higher_is_better(metric) ? "below the minimum" : "above the maximum", limit));
    }
    const bool only_angles = std::ranges::all_of(gates, [](const auto& gate) { return is_angle(gate.first); });
    if (!judged && !only_angles)
        result.failures.emplace_back("too small for every gated metric; --exclude leaves it out");
}

void apply_baseline(const Report& baseline, double tolerance, Report& report) {
    std::map<std::pair<std::string, std::string>, size_t> places;
    for (size_t i = 0; i < report.results.size(); ++i)
        places[{as_utf8(report.results[i].path), as_utf8(report.results[i].method)}] = i;
    for (const Result& before : baseline.results) {
        if (const auto place = places.find({before.path, before.method}); place != places.end()) {
            compare_with(before, tolerance, report.results[place->second]);
        } else if (!before.scores.empty()) {
            report.results.push_back(
                {.path = before.path, .method = before.method, .failures = {"in the baseline, but not scored now"}});
        }
    }
}

}  // namespace texup
