#pragma once

#include <cstddef>
#include <optional>

#include "model/series.hpp"
#include "policy/evidence/methods.hpp"
#include "stats/warm_up.hpp"

namespace perfgate::policy {

// A series as one rule sees it: which values count, and whether they are enough yet. `family` is
// the number of metrics in the suite. The series must outlive this.
class Evidence {
 public:
  Evidence(const Series& series, const Rule& rule, std::size_t family);

  // With drop_first settled, where the warm-up had to be found.
  [[nodiscard]] const Rule& rule() const { return rule_; }
  [[nodiscard]] const stats::WarmUp& warm_up() const { return warm_up_; }

  // The counted values of a side that ran alone.
  [[nodiscard]] stats::Values solo(Side side) const;
  // What the change comes from: the lockstep pairs if there are any, else the solo values.
  [[nodiscard]] Sides<stats::Values> compared() const;

  // A metric that is said to be exact, yet varies, is judged like any other.
  [[nodiscard]] bool is_exact() const;
  // The verdict, if this is a planned look and it is clear.
  [[nodiscard]] std::optional<Finding> settled_early() const;
  [[nodiscard]] double last_alpha() const;

  // While measuring: it is short of the solo runs that the rule demands; more runs could help.
  [[nodiscard]] bool lacks_runs() const;
  [[nodiscard]] bool is_undecided() const;
  // About how many counted runs a side, in all, would settle it. Not capped by the rule. At the
  // last look it is enough for a loss past the threshold to be told from no change.
  [[nodiscard]] double runs_to_settle(bool at_last_look) const;

 private:
  [[nodiscard]] std::size_t launches() const;
  [[nodiscard]] bool straddles_a_limit() const;

  const Series& series_;
  Rule rule_;
  std::size_t family_;
  stats::WarmUp warm_up_;
};

}  // namespace perfgate::policy
