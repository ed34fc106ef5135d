#include "report/report.hpp"

#include <algorithm>

namespace texup {
namespace {

Summary summary_of(const Report& report, const std::string& method, const std::string& kind) {
    constexpr double best_psnr = 100;  // one exact file must not make the mean infinite
    Summary summary{method, kind, 0, {}};
    std::map<Metric, int> counts;
    for (const Result& result : report.results) {
        if (result.method != method || (kind != "all" && result.kind != kind) || result.scores.empty()) continue;
        ++summary.files;
        summary.seconds += result.seconds.value_or(0);
        for (const auto& [metric, value] : result.scores) {
            summary.scores[metric] += metric == Metric::psnr ? std::min(value, best_psnr) : value;
            ++counts[metric];
        }
    }
    for (auto& [metric, sum] : summary.scores) sum /= counts[metric];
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
    std::vector<Summary> summaries;
    for (const std::string& kind : kinds) {
        for (const std::string& method : methods) summaries.push_back(summary_of(report, method, kind));
    }
    return summaries;
}

std::string title_of(const Result& result) {
    return result.path + (result.method.empty() ? "" : " (" + result.method + ")");
}

}  // namespace texup
