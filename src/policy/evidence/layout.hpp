#pragma once

#include "policy/evidence/evidence.hpp"

// When a change has to hold over relinked layouts. docs/layout.md has the reasoning.
namespace perfgate::policy {

// Whether the addresses of a program's code can show in this series.
bool layout_can_move(const Series& series, const Rule& rule);

// The rule for a series' pairs over layouts: each layout is one pair, and there are as many as it
// takes in the time.
Rule over_layouts(Rule rule);

// Whether layout alone could turn one figure into the other.
bool layout_could_explain(double ratio);

struct LayoutQuestion {
  std::optional<double> change_as_built;  // Empty if the rule asks for layouts whatever that is.
};

// Set if layouts should decide the series, as far as it has got. Its own pairs only raise the
// question, so this may be asked after each. `is_last` if it will get no more of them in time.
// A series that only warns starts no relinking, and joins in if its program `is_relinked_anyway`.
std::optional<LayoutQuestion> layout_question(const Series& series, const Rule& rule, double share,
                                              bool is_last, bool is_relinked_anyway = false);

}  // namespace perfgate::policy
