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

// Both sides' values, and beside them their efficiency.
std::string scaling_chart(const ScalingCurve& curve);

}  // namespace perfgate::report
