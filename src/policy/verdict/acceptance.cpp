#include "policy/verdict/acceptance.hpp"

#include <algorithm>

#include "policy/verdict/conclusion.hpp"

namespace perfgate::policy {

bool accept_if_asked(Result& result, const std::vector<Acceptance>& accepted, bool trailers_count) {
  const bool acceptable = result.fault
                              ? result.fault->side == Side::base
                              : result.outcome != Outcome::pass || result.verdict == Verdict::added;
  if (!acceptable || result.against_anchor) return false;
  for (const Acceptance& each : accepted) {
    if (!result.is_named_by(each.glob)) continue;
    if (each.is_a_trailer && !trailers_count) {
      add_once(result.notes, each.source + " does not count, as accept_trailers is false.");
      continue;
    }
    result.notes.push_back("Accepted by " + each.source + "; it would be '" +
                           name_of(result.verdict) + "'.");
    if (result.fault) result.notes.push_back(result.fault->problem.cause);
    result.verdict = Verdict::accepted;
    result.outcome = Outcome::pass;
    result.fault.reset();
    result.reproduce.clear();
    result.ways_to_accept.clear();
    return true;
  }
  return false;
}

void accept_in(Report& report, const std::vector<Acceptance>& accepted) {
  bool has_changed = false;
  for (Result& result : report.results)
    has_changed = accept_if_asked(result, accepted, true) || has_changed;
  if (!has_changed) return;
  reopen(report);
  conclude(report);
}

}  // namespace perfgate::policy
