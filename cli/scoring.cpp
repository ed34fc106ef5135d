#include "scoring.hpp"

#include "console.hpp"
#include "report/formats.hpp"

namespace texup::cli {

void ScoringOptions::add_to(CLI::App& app) {
    for (const Metric metric : all_metrics) {
        if (metric == Metric::grid) continue;  // it is best at 1
        const bool least = higher_is_better(metric);
        std::string name = (least ? "--min-" : "--max-") + name_of(metric);
        std::ranges::replace(name, '_', '-');
        add_parsed(app, name, "X",
                   fmt::format("Fail a file whose {} is {}{}", label_of(metric), least ? "lower" : "higher",
                               is_psnr(metric)           ? ", in dB"
                               : is_angle(metric)        ? ", in degrees"
                               : metric == Metric::error ? ", in steps of 255"
                                                         : ""),
                   [this, metric](const std::string& text) {
                       judging_.gates[metric] = parse_number(text, -1000, 1000, false);
                   });
    }
    add_path(app, "--baseline", baseline_, "FILE", "Fail a score that is worse than in this earlier --json output");
    add_number(app, "--tolerance", tolerance_, 0, 1000,
               "By how many percent an error may pass the baseline's (default: 1)");
    add_globs(app, "--exclude", judging_.exclude, "Leave out files that match");
    add_repeated(app, "--metrics", all_names<Metric>(), "Measure only these, and those that are gated", true,
                 [this](const std::string& text) { metrics_.insert(from_name<Metric>(text)); });
    add_lpips(app, lpips_);
    app.add_flag("--json", json_, "Print the scores as JSON");
    add_path(app, "--junit", junit_, "FILE", "Write a JUnit test report");
    add_path(app, "--html", html_, "FILE", "Write a page to look at");
    add_path(app, "--diff", judging_.diff, "PATH", "Write a FLIP heat map, or a folder of them");
    add_overwrite(app, judging_.existing, "Let --diff replace a picture that is no heat map");
    add_threads(app);
}

void ScoringOptions::write(const Report& report) const {
    std::cout << (json_ ? to_json(report) : to_table(report)) << std::flush;
    std::set<std::pair<std::string, std::string>> said;
    for (const Result& result : report.results) {
        for (const std::string& note : result.notes) {
            if (said.emplace(result.path, note).second) print_message(result.path + ": " + note);
        }
        for (const std::string& cause : result.failures) {
            if (said.emplace(result.path, cause).second)
                print_error(cause.starts_with(result.path + ": ") ? cause : title_of(result) + ": " + cause);
        }
    }
    if (!junit_.empty()) write_file(junit_, bytes_of(to_junit(report)), Existing::replace);
    if (!html_.empty()) write_file(html_, bytes_of(to_html(report)), Existing::replace);
}

ExitCode ScoringOptions::run(const std::vector<Path>& inputs, const std::function<Report(const Judging&)>& score) {
    check_outputs(inputs, baseline_, {junit_, html_}, judging_.diff);
    Scoring& scoring = judging_.scoring;
    if (!metrics_.empty()) scoring.metrics = metrics_;
    for (const auto& [metric, limit] : judging_.gates) scoring.metrics.insert(metric);
    if (lpips_.empty() && judging_.gates.contains(Metric::lpips))
        fail("--max-lpips cannot pass without LPIPS: {}", how_to_get_lpips);
    const bool lacks_lpips = lpips_.empty() && scoring.metrics.contains(Metric::lpips);
    if (!lacks_lpips && scoring.metrics.contains(Metric::lpips)) scoring.lpips = Lpips::from_file(lpips_);
    judging_.pictures = !html_.empty();
    const std::optional<Report> baseline = baseline_.empty() ? std::nullopt : std::optional(read_report(baseline_));
    Report report = score(judging_);
    for (const auto& gate : judging_.gates) {
        const auto was_judged = [&](const Result& result) { return result.scores.contains(gate.first); };
        if (is_angle(gate.first) && report.failed() == 0 && std::ranges::none_of(report.results, was_judged))
            fail("there is a gate on angles, and no file is a normal map");
    }
    if (baseline) {
        if (baseline->reduce != report.reduce || baseline->scale != report.scale)
            fail("{}: it was made by another command, or with another --reduce or --scale", baseline_.string());
        apply_baseline(*baseline, tolerance_ / 100, report);
    }
    if (lacks_lpips && !summarise(report).empty())
        print_message(fmt::format("LPIPS was not measured: {}", how_to_get_lpips));
    write(report);
    return report.failed() == 0 ? success : failure;
}

}  // namespace texup::cli
