#include "report/report.hpp"

#include <algorithm>
#include <cmath>

#include "image/filter.hpp"

namespace texup {
namespace {

// The highest PSNR of each file, by any method and by a filter.
struct Best {
    double any = -HUGE_VAL, filter = -HUGE_VAL;
};

std::map<std::string, Best> best_by_file(const Report& report) {
    std::map<std::string, Best> all;
    for (const Result& result : report.results) {
        if (!result.scores.contains(Metric::psnr)) continue;
        Best& best = all[result.path];
        best.any = std::max(best.any, result.scores.at(Metric::psnr));
        if (std::ranges::count(names(Filter{}), result.method) > 0)
            best.filter = std::max(best.filter, result.scores.at(Metric::psnr));
    }
    return all;
}

Summary summary_of(const Report& report, std::map<std::string, Best>& bests, const std::string& method,
                   const std::string& kind) {
    Summary summary{method, kind, 0, {}};
    std::map<Metric, int> counts;
    std::vector<double> gains;
    for (const Result& result : report.results) {
        if (result.method != method || (kind != "all" && result.kind != kind) || result.scores.empty()) continue;
        ++summary.files;
        summary.seconds += result.seconds.value_or(0);
        const Best& best = bests[result.path];
        for (const auto& [metric, value] : result.scores) {
            const bool counts_it = !is_psnr(metric) || (best.any != HUGE_VAL && value != HUGE_VAL);
            summary.scores[metric] += counts_it ? value : 0;
            counts[metric] += counts_it;
            if (metric != Metric::psnr) continue;
            summary.exact += value == HUGE_VAL;
            summary.wins += counts_it && value == best.any;
            if (counts_it && std::isfinite(best.filter)) gains.push_back(value - best.filter);
        }
    }
    for (auto& [metric, sum] : summary.scores) sum = counts[metric] > 0 ? sum / counts[metric] : HUGE_VAL;
    // With nothing else to go by, an inexact method has no mean.
    std::erase_if(summary.scores,
                  [&](const auto& score) { return counts[score.first] == 0 && summary.exact < summary.files; });
    std::ranges::sort(gains);
    if (!gains.empty()) summary.gain = (gains[gains.size() / 2] + gains[(gains.size() - 1) / 2]) / 2;
    return summary;
}

}  // namespace

size_t Report::failed() const {
    return std::ranges::count_if(results, [](const Result& result) { return !result.failures.empty(); });
}

std::vector<Summary> summarise(const Report& report) {
    std::vector<std::string> methods;
    std::set<std::string> kinds{"all"};
    for (const Result& result : report.results) {
        if (result.scores.empty()) continue;
        if (std::ranges::count(methods, result.method) == 0) methods.push_back(result.method);
        kinds.insert(result.kind);
    }
    std::map<std::string, Best> bests = best_by_file(report);
    std::vector<Summary> summaries;
    for (const std::string& kind : kinds) {
        for (const std::string& method : methods) summaries.push_back(summary_of(report, bests, method, kind));
    }
    return summaries;
}

std::string title_of(const Result& result) {
    return result.path + (result.method.empty() ? "" : " (" + result.method + ")");
}

}  // namespace texup
