#pragma once

#include <string>

#include "model/report.hpp"

// The parts of the output that only `perfgate noise` has.
namespace perfgate::report {

// The result whose detectable change is largest, times first. Null unless this is a noise run.
const Result* noisiest(const Report& report);

// A [[policy.rule]] with the suggested threshold, for each metric that has noise.
std::string rules_to_paste(const Report& report);

}  // namespace perfgate::report
