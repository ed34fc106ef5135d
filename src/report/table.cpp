#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "report/formats.hpp"

namespace texup {
namespace {

using Row = std::vector<std::string>;

// The first `labels` columns are flush left, and the rest flush right.
std::string aligned(const std::vector<Row>& rows, size_t labels) {
    std::vector<size_t> widths(rows[0].size());
    for (const Row& row : rows) {
        for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string text;
    for (const Row& row : rows) {
        for (size_t i = 0; i < row.size(); ++i) {
            text += (i > 0 ? "  " : "") +
                    (i < labels ? fmt::format("{:<{}}", row[i], widths[i]) : fmt::format("{:>{}}", row[i], widths[i]));
        }
        text += "\n";
    }
    return text;
}

}  // namespace

std::string to_table(const Report& report) {
    std::set<Metric> metrics;
    for (const Result& result : report.results) {
        for (const auto& [metric, value] : result.scores) metrics.insert(metric);
    }
    if (metrics.empty()) return "";
    const bool by_method = !report.reduce.empty();
    // A mean of worst places says little.
    if (by_method && *metrics.begin() < Metric::error) metrics.erase(metrics.lower_bound(Metric::error), metrics.end());
    std::vector<Row> rows{by_method ? Row{"maps", "method", "files"} : Row{"file"}};
    for (const Metric metric : metrics) rows[0].push_back(label_of(metric));
    const auto add = [&](Row row, const Scores& scores) {
        for (const Metric metric : metrics)
            row.push_back(scores.contains(metric) ? format_score(metric, scores.at(metric)) : "-");
        rows.push_back(row);
    };
    const std::vector<Summary> summaries = summarise(report);
    if (!by_method) {
        for (const Result& result : report.results) add({printable(result.path)}, result.scores);
        if (report.results.size() > 1) add({"mean"}, summaries[0].scores);
        return aligned(rows, 1);
    }
    rows[0].insert(rows[0].end(), {"gain", "wins", "exact", "seconds"});
    for (const Summary& summary : summaries) {
        add({summary.kind, printable(summary.method), std::to_string(summary.files)}, summary.scores);
        rows.back().insert(rows.back().end(),
                           {summary.gain ? fmt::format("{:+.2f}", *summary.gain) : "-", std::to_string(summary.wins),
                            std::to_string(summary.exact), fmt::format("{:.3f}", summary.seconds)});
    }
    return aligned(rows, 2);
}

}  // namespace texup
