#pragma once

#include "model/report.hpp"

// From the results of a whole suite to its verdict. This needs no policy, so it also serves for
// saved reports.
namespace perfgate::policy {

// Sets the verdict. A run in which nothing was judged does not pass.
void conclude(Report& report);

// Takes back what `conclude` made of the results, before they change.
void reopen(Report& report);

// Fails the run, unless it has a problem already that no acceptance could remove.
void refuse(Report& report, Problem refusal);

}  // namespace perfgate::policy
