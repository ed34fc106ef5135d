#include "base/error.hpp"
#include "io/base64.hpp"
#include "report/formats.hpp"

namespace texup {

ByteView embedded_page();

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
