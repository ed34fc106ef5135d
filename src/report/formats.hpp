#pragma once

#include "batch/run.hpp"
#include "report/report.hpp"

namespace texup {

std::string to_json(const Report& report);
std::string to_junit(const Report& report);
std::string to_html(const Report& report);

// A table of the files, or for an evaluation of the methods by kind of map.
std::string to_table(const Report& report);

// Reads what to_json wrote.
Report read_report(const Path& path);

std::string to_json(const Outcomes& outcomes, bool dry_run);

}  // namespace texup
