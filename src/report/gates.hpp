#pragma once

#include "report/report.hpp"

namespace texup {

// The worst score that passes, for each metric that is gated.
using Gates = std::map<Metric, double>;

// Adds a failure for each miss. A result that no gate could judge fails too.
void apply_gates(const Gates& gates, Result& result);

// Fails each result that has more error than in `baseline` by over `tolerance`, a share of that error, and adds a
// failed result for each that is gone.
void apply_baseline(const Report& baseline, double tolerance, Report& report);

}  // namespace texup
