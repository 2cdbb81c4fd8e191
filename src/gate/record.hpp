#pragma once

#include <functional>

#include "gate/request.hpp"
#include "model/history.hpp"
#include "util/progress.hpp"

namespace perfgate::gate {

// The history, as `record` needs it.
struct Keeper {
  std::function<bool(const RunFacts&)> has_run_like;
  std::function<void(const RunFacts&, const Report&)> store;
};

// Measures one commit alone, or each commit of A..B that the history lacks, and stores each as it
// ends. `report` gets the last one's results, and the verdict on all.
void record(const Request& request, const Keeper& keeper, Progress& progress, Report& report);

}  // namespace perfgate::gate
