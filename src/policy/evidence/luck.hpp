#pragma once

#include <map>

#include "policy/evidence/allowance.hpp"
#include "stats/descriptive.hpp"

// Student's t believes a few pairs that agree closely. On a machine that flips between two speeds,
// or with a count that flickers, they may agree by luck. docs/statistics.md has the reasoning.
namespace perfgate::policy {

// From this many pairs on, such luck is too rare to matter.
inline constexpr std::size_t pairs_beyond_luck = 20;

// How much worse head is in each pair, as a log ratio if the values allow. Values that were not
// measured in pairs are paired in order.
std::vector<double> pair_losses(Sides<stats::Values> values, const Rule& rule);

// At most the chance that unchanged code gives losses as consistent as these, whatever its noise.
double chance_by_luck(std::vector<double> losses);

// What the noise of a suite's other gated metrics, in the same unit, could have made of one with
// few runs. The series and rules must outlive this.
class Peers {
 public:
  explicit Peers(const std::vector<RuledSeries>& suite);

  // Whether they step by the size of these losses so often that one of them might do so in as many
  // pairs.
  [[nodiscard]] bool could_agree_on(const std::vector<double>& losses, const Series& own,
                                    double chance) const;

  // Whether one of them might look as bad by chance.
  [[nodiscard]] bool could_look_like(const std::vector<double>& losses, const Series& own,
                                     double chance) const;

 private:
  struct Terms {
    std::vector<double> values;
    double weight = 1;  // How many peers each stands for.
  };

  // `term` of each peer of `own` that varies, or of a sample of them. It gets a peer's losses,
  // less their median.
  template <class Term>
  Terms over_peers(const Series& own, Term term) const;

  std::map<std::string, std::vector<RuledSeries>> by_unit_;
  // By peer, and whether its solo runs are meant.
  mutable std::map<std::pair<const Series*, bool>, std::vector<double>> noise_;
};

}  // namespace perfgate::policy
