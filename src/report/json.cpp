#include <cmath>
#include <nlohmann/json.hpp>

#include "base/names.hpp"
#include "base/text.hpp"
#include "report/formats.hpp"

namespace texup {
namespace {

using Json = nlohmann::ordered_json;

// JSON has no infinity.
constexpr double identical_psnr = 999;

void add_scores(Json& json, const Scores& scores) {
    for (const Metric metric : all_metrics) {
        const auto score = scores.find(metric);
        json[name_of(metric)] =
            score == scores.end() ? Json() : Json(score->second == HUGE_VAL ? identical_psnr : score->second);
    }
}

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace

std::string to_json(const Report& report) {
    Json json{{"command", report.command}, {"passed", report.failed() == 0}};
    if (!report.reduce.empty()) json.update({{"reduce", report.reduce}, {"scale", report.scale}});
    json["files"] = json["summary"] = Json::array();
    for (const Result& result : report.results) {
        Json entry{{"path", as_utf8(result.path)}};
        if (!result.method.empty()) entry["method"] = as_utf8(result.method);
        entry.update({{"kind", result.kind}, {"width", result.width}, {"height", result.height}});
        add_scores(entry, result.scores);
        for (const auto& [metric, place] : result.scores.places) entry["places"][name_of(metric)] = {place.x, place.y};
        if (result.seconds) entry["seconds"] = *result.seconds;
        entry.update({{"passed", result.failures.empty()}, {"failures", result.failures}, {"notes", result.notes}});
        if (report.command == "upscale") entry["doubts"] = result.doubts;
        json["files"].push_back(entry);
    }
    if (report.command == "upscale") return dump(json);
    for (const Summary& summary : summarise(report)) {
        Json entry{{"kind", summary.kind}, {"files", summary.files}, {"exact", summary.exact}};
        if (!summary.method.empty())
            entry.update({{"method", summary.method},
                          {"seconds", summary.seconds},
                          {"gain", summary.gain ? Json(*summary.gain) : Json()},
                          {"wins", summary.wins}});
        add_scores(entry, summary.scores);
        json["summary"].push_back(entry);
    }
    return dump(json);
}

Report read_report(const Path& path) {
    return about(path.string(), [&] {
        try {
            const Json json = Json::parse(decoded_text(text_of(read_file(path))));
            Report report{json.at("command"), json.value("reduce", ""), {}, json.value("scale", 2.0)};
            for (const Json& entry : json.at("files")) {
                Result& result = report.results.emplace_back(Result{entry.at("path"), entry.value("method", "")});
                for (const Metric metric : all_metrics) {
                    if (const Json score = entry.value(name_of(metric), Json()); !score.is_null())
                        result.scores[metric] = score;
                }
            }
            if (std::ranges::all_of(report.results, [](const Result& result) { return result.scores.empty(); }))
                fail("it holds no scores");
            return report;
        } catch (const Json::exception&) {
            fail("not a report that texup wrote with --json");
        }
    });
}

std::string to_json(const Outcomes& outcomes, bool dry_run) {
    Json json{{"command", "upscale"}, {"dry_run", dry_run}, {"files", Json::array()}};
    for (const Outcome& outcome : outcomes.files) {
        Json entry{
            {"path", outcome.input.string()}, {"output", outcome.output.string()}, {"status", name_of(outcome.status)}};
        if (outcome.status == Status::failed) entry["error"] = outcome.error;
        if (outcome.before.width > 0) {
            entry.update({{"width", outcome.before.width},
                          {"height", outcome.before.height},
                          {"output_width", outcome.after.width},
                          {"output_height", outcome.after.height}});
        }
        if (outcome.status == Status::upscaled) {
            entry.update({{"kind", outcome.kind},
                          {"edge", outcome.edge},
                          {"method", outcome.method},
                          {"reasons", outcome.reasons},
                          {"doubts", outcome.doubts},
                          {"notes", outcome.notes}});
        }
        if (!outcome.is_picture) entry.update({{"picture", false}, {"notes", outcome.notes}});
        if (outcome.status == Status::packed) entry["notes"] = outcome.notes;
        json["files"].push_back(entry);
    }
    // An asset is counted by its textures.
    for (const Status status : {Status::upscaled, Status::copied, Status::current, Status::failed, Status::passed_over})
        json["summary"][name_of(status)] = outcomes.count(status);
    return dump(json);
}

}  // namespace texup
