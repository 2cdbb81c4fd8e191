#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "measure/stopping.hpp"

namespace perfgate::measure {

// What a benchmark's config and rules say about how to run it, before anything is measured.
struct ScheduleTerms {
  std::optional<std::string> obstacle;  // Why not lockstep; completes "Interleaved, as ...".
  bool insisted = false;                // The policy names lockstep.
  std::size_t warm_up = 0;              // Leading solo pairs that are dropped.
  double threshold = 0;                 // The tightest, of the metrics that are not ignored.
  double time_limit = 0;                // The longest.
};

ScheduleTerms schedule_terms(const config::Benchmark& benchmark,
                             const std::vector<RuledSeries>& all);

}  // namespace perfgate::measure
