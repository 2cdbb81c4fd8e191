#pragma once

#include <string>
#include <vector>

#include "model/report.hpp"
#include "report/text/columns.hpp"

namespace perfgate::report {

// "Weak scaling of 'sim': wall_time".
std::string scaling_title(const ScalingCurve& curve);

// A heading, then a row for each count of nodes.
std::vector<Cells> scaling_rows(const ScalingCurve& curve);

// "87%" for 0.87.
std::string efficiency_text(double fraction);

}  // namespace perfgate::report
