#include "base/names.hpp"
#include "io/base64.hpp"
#include "report/formats.hpp"
#include "report/pictures.hpp"

namespace texup {

ByteView embedded_page();

Report report_of(const Outcomes& outcomes) {
    Report report{"upscale", "", {}};
    for (const Outcome& outcome : outcomes.files) {
        if (outcome.status == Status::packed && outcome.notes.empty()) continue;
        const std::string method = outcome.status == Status::upscaled ? outcome.method : name_of(outcome.status);
        Result& result = report.results.emplace_back(
            Result{outcome.input.string(), method, outcome.kind, outcome.after.width, outcome.after.height});
        result.notes = outcome.reasons;
        result.doubts = outcome.doubts;
        result.doubts.insert(result.doubts.end(), outcome.notes.begin(), outcome.notes.end());
        if (outcome.status == Status::failed) result.failures = {outcome.error};
        if (const std::optional<Glimpse>& seen = outcome.glimpse)
            result.pictures = {seen->place,
                               crop_as_png(seen->before, seen->before.whole()),
                               crop_as_png(seen->after, seen->after.whole()),
                               {}};
    }
    return report;
}

std::string to_html(const Report& report) {
    // Users' text reaches the page only as JSON, in which no "<" can end the script.
    std::string data = R"(<script type="application/json" id="report">)";
    for (const char c : to_json(report)) data += c == '<' ? "\\u003c" : std::string(1, c);
    data += "</script>\n";
    // Each picture is inert text until its texture is opened.
    for (size_t i = 0; i < report.results.size(); ++i) {
        if (!report.results[i].pictures) continue;
        const auto& [crop, reference, test, errors] = *report.results[i].pictures;
        for (const auto& [name, png] : {std::pair{"reference", &reference}, {"test", &test}, {"errors", &errors}}) {
            if (png->empty()) continue;
            data += fmt::format("<script type=\"text/plain\" id=\"{}{}\" data-x=\"{}\" data-y=\"{}\">{}</script>\n",
                                name, i, crop.x, crop.y, to_base64(*png));
        }
    }
    constexpr std::string_view place = "<!-- data -->";
    std::string page(text_of(embedded_page()));
    return page.replace(page.find(place), place.size(), data);
}

}  // namespace texup
