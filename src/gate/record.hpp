#pragma once

#include <functional>

#include "core/history.hpp"
#include "core/progress.hpp"
#include "gate/request.hpp"

namespace perfgate::gate {

// The history, as `record` needs it.
struct Keeper {
  std::function<bool(const RunFacts&)> has_run_like;
  std::function<void(const RunFacts&, const Comparison&)> store;
};

// Measures one commit alone, or each commit of A..B that the history lacks, and stores each as it
// ends. `comparison` gets the last one's results, and the verdict on all.
void record(const Request& request, const Keeper& keeper, Progress& progress,
            Comparison& comparison);

}  // namespace perfgate::gate
