#include <fmt/ranges.h>

#include <pugixml.hpp>
#include <sstream>

#include "base/text.hpp"
#include "report/formats.hpp"

namespace texup {

std::string to_junit(const Report& report) {
    pugi::xml_document document;
    pugi::xml_node all = document.append_child("testsuites"), suite = all.append_child("testsuite");
    for (pugi::xml_node node : {all, suite}) {
        node.append_attribute("name") = ("texup " + report.command).c_str();
        node.append_attribute("tests") = report.results.size();
        node.append_attribute("failures") = report.failed();
    }
    for (const Result& result : report.results) {
        pugi::xml_node test = suite.append_child("testcase");
        test.append_attribute("name") = printable(result.path).c_str();
        test.append_attribute("classname") =
            printable("texup." + (result.method.empty() ? report.command : result.method)).c_str();
        if (result.seconds) test.append_attribute("time") = fmt::format("{:.3f}", *result.seconds).c_str();
        if (!result.failures.empty()) {
            test.append_child("failure").append_attribute("message") =
                printable(fmt::format("{}", fmt::join(result.failures, "; "))).c_str();
        }
        std::vector<std::string> lines = result.notes;
        for (const auto& [metric, value] : result.scores)
            lines.push_back(label_of(metric) + " " + format_score(metric, value));
        test.append_child("system-out").text() = printable(fmt::format("{}", fmt::join(lines, "; "))).c_str();
    }
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

}  // namespace texup
