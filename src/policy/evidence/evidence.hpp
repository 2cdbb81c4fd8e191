#pragma once

#include <cstddef>
#include <optional>

#include "model/series.hpp"
#include "policy/evidence/methods.hpp"
#include "stats/warm_up.hpp"

namespace perfgate::policy {

// A series as one rule sees it: which values count, and whether they are enough yet. `share` is its
// part of the run's error allowance. The series must outlive this.
class Evidence {
 public:
  Evidence(const Series& series, const Rule& rule, double share);

  // With drop_first settled, where the warm-up had to be found.
  [[nodiscard]] const Rule& rule() const { return rule_; }
  [[nodiscard]] const stats::WarmUp& warm_up() const { return warm_up_; }

  // The counted values of a side that ran alone.
  [[nodiscard]] stats::Values solo(Side side) const;
  [[nodiscard]] Sides<stats::Values> solo() const { return {solo(Side::base), solo(Side::head)}; }
  // What the change comes from: the pairs of a sharper schedule if there are any, else the solo
  // values.
  [[nodiscard]] Sides<stats::Values> compared() const;

  // A metric that is said to be exact, yet varies, is judged like any other.
  [[nodiscard]] bool is_exact() const;
  // Of each side. Looks are planned in these, dropped ones included.
  [[nodiscard]] std::size_t launches() const;

  // Whether this is a planned look, and the verdict is clear.
  [[nodiscard]] bool is_settled_early() const;

  // The part of its share that the present look has, if measuring ends here.
  [[nodiscard]] double look_share() const;
  [[nodiscard]] double last_share() const;

  [[nodiscard]] Alphas alphas(double look_share) const {
    const double own = (1 - rule_.confidence) * look_share;
    return {own * share_, own};
  }
  // Of a change, at the last look.
  [[nodiscard]] double last_alpha() const;

  // What the rule's method makes of it at a look with this share. Each side must have a value.
  [[nodiscard]] Finding finding(double look_share) const;

  // While measuring: it is short of the solo runs that the rule demands; more runs could help.
  [[nodiscard]] bool lacks_runs() const;
  [[nodiscard]] bool is_undecided() const;

  // Past its time limit: whether it is unsettled, and looks worse than the threshold, is vague or
  // has an unrefuted loss.
  [[nodiscard]] bool is_suspect() const;
  // Whether its solo runs or its sharper pairs look worse than the threshold, proven or not.
  [[nodiscard]] bool looks_worse() const;
  // Whether more solo runs could not change what they say by themselves.
  [[nodiscard]] bool are_solo_runs_enough() const;
  // The loss that its unconfirmed pairs show, if they clearly show one that matters.
  [[nodiscard]] std::optional<Change> unconfirmed_loss() const;
  // A loss that weaker evidence showed, in lockstep or as built, if `finding` allows for one as
  // large.
  [[nodiscard]] std::optional<Change> unrefuted_loss(const Finding& finding) const;
  // Whether it cannot rule out a loss of four times the threshold.
  [[nodiscard]] bool is_vague() const;
  // About how many counted runs a side, in all, would settle it. Not capped by the rule. At the
  // last look it is enough for a loss past the threshold to be told from no change.
  [[nodiscard]] double runs_to_settle(bool at_last_look) const;

 private:
  [[nodiscard]] bool straddles_a_limit() const;
  [[nodiscard]] double early_share() const;
  [[nodiscard]] bool has_an_interval() const;

  const Series& series_;
  Rule rule_;
  double share_;
  stats::WarmUp warm_up_;
};

}  // namespace perfgate::policy
