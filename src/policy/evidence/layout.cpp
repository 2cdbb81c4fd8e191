#include "policy/evidence/layout.hpp"

#include <algorithm>

#include "policy/evidence/looks.hpp"
#include "util/units.hpp"

namespace perfgate::policy {
namespace {

// A loop of one cycle can take two where it crosses a cache line. The rest allows for noise.
constexpr double largest_ratio_by_layout = 2.25;
constexpr std::size_t most_layouts = 1000;

// The change, if it would be reported or may keep the gate from passing.
std::optional<Change> notable_change(const Evidence& evidence, bool is_last) {
  const Finding finding = evidence.finding(evidence.last_share());
  if (finding.verdict == Verdict::regressed || finding.verdict == Verdict::improved)
    return finding.change;
  if (finding.verdict != Verdict::inconclusive) return std::nullopt;
  const Yardstick loss(finding.change, evidence.rule());
  // A loss close to the threshold would take long to settle, and may be luck all the same.
  const bool is_surely_worse =
      evidence.compared().head.size() >= fewest_pairs_for_a_pass && loss.at_best() > 0;
  if (is_surely_worse || (is_last && loss.looks_worse())) return finding.change;
  return is_last ? evidence.unconfirmed_loss() : std::nullopt;
}

}  // namespace

bool layout_can_move(const Series& series, const Rule& rule) {
  const Subject& subject = series.subject;
  return subject.origin == Origin::launches && !rule.exact && !series.fault &&
         dimension_of(subject.metric.unit) != Dimension::size && !series.values.head.empty() &&
         series.values.base.size() == series.values.head.size();
}

bool layout_could_explain(double ratio) {
  return ratio <= largest_ratio_by_layout && ratio >= 1 / largest_ratio_by_layout;
}

Rule over_layouts(Rule rule) {
  rule.method = Method::paired;
  rule.runs.reset();
  rule.max_runs = std::max(rule.max_runs, most_layouts);
  rule.drop_first = 1;
  rule.finds_warm_up = false;
  rule.max = rule.min = std::nullopt;
  return rule;
}

std::optional<LayoutQuestion> layout_question(const Series& series, const Rule& rule, double share,
                                              bool is_last, bool is_relinked_anyway) {
  const bool may_ask =
      rule.action == Action::fail ||
      (rule.action == Action::warn && (is_relinked_anyway || rule.layout == LayoutRule::always));
  if (rule.layout == LayoutRule::as_built || !may_ask || !rule.better ||
      !layout_can_move(series, rule))
    return std::nullopt;
  const Evidence evidence(series, rule, share);
  if (evidence.solo(Side::head).empty() || (!rule.is_sequential() && evidence.lacks_runs()))
    return std::nullopt;
  const auto change = notable_change(evidence, is_last);
  if (!change)
    return rule.layout == LayoutRule::always ? std::optional(LayoutQuestion()) : std::nullopt;
  const auto fraction = change->fraction();
  if (!layout_could_explain(1 + fraction.value_or(-1))) return std::nullopt;
  return LayoutQuestion{fraction};
}

}  // namespace perfgate::policy
