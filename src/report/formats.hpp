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

// For the page, of a run of upscale.
Report report_of(const Outcomes& outcomes);

// A report replaces that of the last run, so it must not land on a texture, nor a heat map on what is being scored.
void check_report_name(const Path& report);
void check_outputs(const std::vector<Path>& inputs, const Path& baseline, std::vector<Path> reports, const Path& diff);

std::string to_json(const Outcomes& outcomes, bool dry_run);

}  // namespace texup
