#include "policy/evidence/luck.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "policy/evidence/evidence.hpp"
#include "stats/distributions.hpp"
#include "stats/intervals.hpp"

namespace perfgate::policy {

std::vector<double> pair_losses(Sides<stats::Values> values, const Rule& rule) {
  const auto is_positive = [](stats::Values side) {
    return *std::min_element(side.begin(), side.end()) > 0;
  };
  std::vector<double> losses(std::min(values.base.size(), values.head.size()));
  if (losses.empty()) return losses;
  const bool ratios = is_positive(values.base) && is_positive(values.head);
  for (std::size_t i = 0; i < losses.size(); ++i) {
    const double rise =
        ratios ? std::log(values.head[i] / values.base[i]) : values.head[i] - values.base[i];
    losses[i] = rule.better == Direction::higher ? -rise : rise;
  }
  return losses;
}

double chance_by_luck(std::vector<double> losses) {
  std::sort(losses.begin(), losses.end());
  const auto [first_zero, first_loss] = std::equal_range(losses.begin(), losses.end(), 0.0);
  const auto worse = static_cast<std::size_t>(losses.end() - first_loss);
  const auto better = static_cast<std::size_t>(first_zero - losses.begin());
  // Two runs of one program differ by between d and 2d, in a given direction, in at most a quarter
  // of all pairs: no three values can all be that far from each other (Motzkin and Straus).
  std::ptrdiff_t alike = 0;
  for (auto low = first_loss; low != losses.end(); ++low)
    alike = std::max(alike, std::lower_bound(low, losses.end(), 2 * *low) - low);
  return std::min(stats::chance_of_at_least(worse, worse + better, 0.5),
                  stats::chance_of_at_least(static_cast<std::size_t>(alike), losses.size(), 0.25));
}

Peers::Peers(const std::vector<RuledSeries>& suite) {
  for (const RuledSeries& each : suite) {
    if (each.rule->action == Action::fail && !each.series->fault)
      by_unit_[each.series->subject.metric.unit].push_back(each);
  }
}

template <class Term>
Peers::Terms Peers::over_peers(const Series& own, Term term) const {
  constexpr std::size_t most_asked = 500;  // More are sampled, to keep a huge suite quick.
  const auto found = by_unit_.find(own.subject.metric.unit);
  if (found == by_unit_.end()) return {};
  const std::vector<RuledSeries>& peers = found->second;
  const std::size_t stride = 1 + peers.size() / most_asked;
  const bool is_solo = own.sharp.head.empty();
  Terms terms{.weight = static_cast<double>(stride)};
  for (std::size_t i = 0; i < peers.size(); i += stride) {
    const auto& [series, rule] = peers[i];
    if (series == &own) continue;
    const auto [place, is_new] = noise_.try_emplace({series, is_solo});
    std::vector<double>& noise = place->second;
    if (is_new) {
      const Evidence evidence(*series, *rule, 1);
      noise = pair_losses(is_solo ? evidence.solo() : evidence.compared(), *rule);
      const double centre = noise.empty() ? 0 : stats::median(noise);
      for (double& loss : noise) loss -= centre;
    }
    const bool varies = std::any_of(noise.begin(), noise.end(), [](double by) { return by != 0; });
    if (varies && noise.size() > 2) terms.values.push_back(term(noise));
  }
  return terms;
}

bool Peers::could_agree_on(const std::vector<double>& losses, const Series& own,
                           double chance) const {
  std::vector<double> sorted = losses;
  std::sort(sorted.begin(), sorted.end());
  const std::size_t cut = stats::trimmed_count(sorted.size());
  const double middle = stats::median(sorted);
  const double low = std::max(middle / 2, std::min(sorted[cut], 0.85 * middle));
  const double high = std::max(sorted[sorted.size() - 1 - cut], 1.15 * middle);
  // The order is drawn for two pairs at a time, so noise with a rhythm can make both of them agree.
  const std::size_t pairs_a_draw = own.subject.origin == Origin::launches ? 2 : 1;
  const std::size_t draws = (sorted.size() + pairs_a_draw - 1) / pairs_a_draw;
  // A rare rhythm may strike one of many metrics and show in no other. None doubles a figure.
  const double least_chance_of_a_step = middle < std::numbers::ln2 ? 0.03 : 0;
  const auto [chances, weight] = over_peers(own, [&](const std::vector<double>& noise) {
    const auto steps = std::count_if(noise.begin(), noise.end(), [&](double loss) {
      return std::abs(loss) >= low && std::abs(loss) <= high;
    });
    // Half of them go the other way.
    const double each = static_cast<double>(steps) / static_cast<double>(2 * noise.size());
    return stats::chance_of_at_least(draws - cut, draws, std::max(each, least_chance_of_a_step));
  });
  return weight * std::accumulate(chances.begin(), chances.end(), 0.0) > chance;
}

bool Peers::could_look_like(const std::vector<double>& losses, const Series& own,
                            double chance) const {
  const auto [errors, weight] = over_peers(own, [&](const std::vector<double>& noise) {
    return stats::plain_mean(noise).standard_error *
           std::sqrt(static_cast<double>(noise.size()) / static_cast<double>(losses.size()));
  });
  if (errors.empty()) return false;
  // A few runs say little of their own noise, so it is taken to be no less than is usual here.
  const stats::Estimate loss = stats::plain_mean(losses);
  const double error = std::max(loss.standard_error, stats::median(errors));
  return weight * static_cast<double>(errors.size()) * stats::normal_tail(loss.centre / error) >
         chance;
}

}  // namespace perfgate::policy
