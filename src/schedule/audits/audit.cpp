#include "schedule/audits/audit.hpp"

#include <algorithm>
#include <cmath>

#include "stats/descriptive.hpp"
#include "util/lists.hpp"

namespace perfgate::schedule {
namespace {

// Of quick pairs, between two plain ones and before a slight gap is looked into. Also the most
// plain pairs that are taken in vain.
constexpr std::size_t patience = 8;
constexpr std::size_t rounds_between_proofs = 2;
// More than a quiet pass takes.
constexpr std::size_t rounds_between_long_pairs = 20;
// To give a shortcut up for good.
constexpr double very_sure = 0.001;
// Factors: that no noise is taken to explain in two plain pairs, and the most that it excuses.
constexpr double gross_factor = 2.5;
constexpr double most_excused = 1.5;
// Typical plain pairs must see at least half of such a loss for themselves.
constexpr double large_loss = 2 * plain_resolution;

std::vector<double> changes_in(const std::vector<Times>& pairs) {
  return transformed(pairs, [](Times pair) { return log_ratio(pair.head, pair.base); });
}

std::vector<double> times_of(const std::vector<Times>& pairs, Side side) {
  return transformed(pairs, [&](Times pair) { return pair[side]; });
}

stats::Estimate centre_of(const std::vector<double>& values) {
  return values.size() < fewest_to_compare ? stats::Estimate{stats::mean(values), 0, 1}
                                           : stats::trimmed_mean(values);
}

}  // namespace

double log_ratio(double value, double to) {
  constexpr double least = 1e-15;
  return std::log(std::max(value, least) / std::max(to, least));
}

bool is_not_zero(const stats::Estimate& estimate, double alpha) {
  const Interval interval = estimate.interval(alpha);
  return interval.low * interval.high > 0;
}

Audit::Audit(const AuditTerms& terms)
    : terms_(terms), standing_(terms.needs_proof ? Standing::open : Standing::confirmed) {}

void Audit::add_plain(Times pair) {
  if (standing_ == Standing::open && !terms_.needs_proof) ++plain_in_vain_;
  plain_.push_back(pair);
  quick_before_.push_back(quick_.size());
  rounds_since_plain_ = 0;
  review();
}

void Audit::add_quick(std::span<const Times> pairs) {
  quick_.insert(quick_.end(), pairs.begin(), pairs.end());
  ++rounds_since_plain_;
  review();
}

void Audit::forget_the_quick() {
  quick_.clear();
  std::ranges::fill(quick_before_, 0);
  review();
}

bool Audit::awaits_plain_pairs() const {
  return standing_ == Standing::open && quick_.size() >= fewest_to_compare;
}

bool Audit::wants_a_plain_pair(bool is_ending) const {
  if (standing_ == Standing::confirmed) {
    // A pass may come early by luck, and must then wait for the plain pairs that it would have had.
    const bool is_owed = is_ending && quick_.size() >= patience && plain_.size() < patience;
    return (terms_.is_repeated && rounds_since_plain_ >= patience) ||
           (is_blunt_ && (is_owed || rounds_since_plain_ >= rounds_between_long_pairs));
  }
  const bool has_fresh_pairs = rounds_since_plain_ >= rounds_between_proofs;
  if (terms_.needs_proof) return has_fresh_pairs;
  if (standing_ == Standing::refuted) return false;
  // If one plain pair has not closed the gap, the noise may be in the cheaper, quick ones.
  if (terms_.spares_plain_pairs && plain_in_vain_ > 0 && !is_gross_)
    return is_ending || (quick_.size() >= patience && has_fresh_pairs);
  return is_ending || quick_.size() >= (is_wide_ ? fewest_to_compare : patience);
}

// The machine's speed wanders, so each plain pair is held against the quick ones just before it. A
// long run takes its share of interruptions, and so does the mean of short ones.
stats::Estimate Audit::level_gap(Side side) {
  const std::vector<double> values = times_of(quick_, side);
  std::vector<double> gaps;
  std::vector<double> typical_gaps;
  const auto first_end = std::ranges::upper_bound(quick_before_, std::size_t{0});
  std::span<const double> near(values.data(),
                               first_end == quick_before_.end() ? values.size() : *first_end);
  for (std::size_t i = 0, start = 0; i < plain_.size(); start = quick_before_[i++]) {
    if (quick_before_[i] > start) near = std::span(values).subspan(start, quick_before_[i] - start);
    gaps.push_back(log_ratio(stats::mean(near), plain_[i][side]));
    typical_gaps.push_back(log_ratio(stats::median(near), plain_[i][side]));
  }

  const double typical = stats::median(values);
  const auto is_gross = [&](const Times& pair) {
    return std::abs(log_ratio(typical, pair[side])) > std::log(gross_factor);
  };
  is_gross_ = is_gross_ || std::ranges::all_of(plain_, is_gross);

  stats::Estimate gap = centre_of(gaps);
  gap.centre = stats::median(gaps);
  // The machine only ever adds time. So a cost that the shortcut leaves out is in lucky plain runs
  // too, and one that it adds is in typical quick ones.
  if (gap.centre < 0 && terms_.spares_plain_pairs) {
    gap.centre = std::min(-stats::lower_quartile(transformed(typical_gaps, std::negate())), 0.0);
  } else if (gap.centre > 0 && !terms_.needs_proof) {
    gap.centre = std::max(stats::median(typical_gaps), 0.0);
  }
  if (values.size() < fewest_to_compare || typical <= 0) return gap;
  const stats::Estimate level = stats::plain_mean(values);
  const double error = level.standard_error / level.centre;
  if (gaps.size() < fewest_to_compare)
    gap.standard_error =
        error * std::sqrt(static_cast<double>(values.size()) / static_cast<double>(gaps.size()));
  gap.standard_error = std::hypot(gap.standard_error, error);
  return gap;
}

bool Audit::allows(const stats::Estimate& gap, double low, double high, Flaw flaw) {
  const double beyond = std::max(low - gap.centre, gap.centre - high);
  if (beyond <= 0) return true;
  const bool is_a_large_loss = flaw == Flaw::change && change_.centre > large_loss;
  const bool is_excused =
      !terms_.needs_proof &&
      beyond <= std::min(2 * gap.standard_error,
                         is_a_large_loss ? change_.centre / 4 : std::log(most_excused));
  const bool is_sure =
      std::min(plain_.size(), quick_.size()) >= fewest_to_compare && is_not_zero(gap, very_sure);
  if (!is_excused && (is_sure || plain_in_vain_ >= patience) && standing_ != Standing::refuted) {
    standing_ = Standing::refuted;
    flaw_ = flaw;
  }
  return is_excused;
}

bool Audit::is_proven(const stats::Estimate& plain, const stats::Estimate& gap) {
  const double threshold = std::log1p(terms_.threshold);
  const Interval range = gap.interval(sure_enough);
  const auto among_the_quick =
      quick_before_.end() - std::ranges::upper_bound(quick_before_, std::size_t{0});
  if (among_the_quick < static_cast<std::ptrdiff_t>(fewest_to_compare) ||
      std::max(-range.low, range.high) >= plain_resolution)
    return false;
  // A loss that they come near to resolving, they must see for themselves.
  if (change_.centre > threshold)
    return change_.centre <= plain_resolution / 3 || change_.centre + range.low > 0;
  is_too_close_ = change_.centre * shrinkage() > threshold;
  const bool suggests_a_loss = range.low > 0 && plain.centre > threshold;
  return !is_too_close_ && !suggests_a_loss && range.high * shrinkage() < plain_resolution;
}

void Audit::review() {
  if (standing_ == Standing::refuted) return;
  standing_ = terms_.needs_proof ? Standing::open : Standing::confirmed;
  is_gross_ = is_wide_ = is_too_close_ = is_blunt_ = false;
  change_ = {};
  if (std::min(plain_.size(), quick_.size()) < (terms_.needs_proof ? fewest_to_compare : 1)) return;

  bool agrees = true;
  inflation_ = 1;
  for (const Side side : both_sides) {
    const stats::Estimate gap = level_gap(side);
    if (gap.centre > plain_resolution) inflation_ = std::max(inflation_, std::exp(gap.centre));
    // What a shortcut leaves out of base alone can hide no loss. If it fakes one, the changes
    // differ.
    if (side == Side::base && terms_.spares_plain_pairs && gap.centre < 0) continue;
    agrees = allows(gap, std::log(terms_.least_level), std::log(terms_.most_level), Flaw::level) &&
             agrees;
  }
  if (is_gross_ && plain_.size() > 1 && quick_.size() >= fewest_to_compare) {
    standing_ = Standing::refuted;
    flaw_ = Flaw::level;
  }

  change_ = centre_of(changes_in(quick_));
  const std::vector<double> changes = changes_in(plain_);
  stats::Estimate plain = centre_of(changes);
  if (!terms_.needs_proof) plain.centre = stats::median(changes);
  if (terms_.spares_plain_pairs && change_.centre <= std::max(large_loss, plain.centre)) {
    // Noise may explain a gap in the typical pair, or in the lucky runs. A real gap is in both.
    const double lucky = log_ratio(stats::lower_quartile(times_of(plain_, Side::head)),
                                   stats::lower_quartile(times_of(plain_, Side::base)));
    if (std::abs(lucky - change_.centre) < std::abs(plain.centre - change_.centre))
      plain.centre = lucky;
  }
  const double error_at_quick_noise =
      change_.standard_error *
      std::sqrt(static_cast<double>(quick_.size()) / static_cast<double>(changes.size()));
  if (changes.size() < fewest_to_compare) plain.standard_error = error_at_quick_noise;
  const stats::Estimate gap{plain.centre - change_.centre,
                            std::hypot(plain.standard_error, change_.standard_error),
                            std::min(plain.degrees_of_freedom, change_.degrees_of_freedom)};
  const double threshold = std::log1p(std::max(terms_.threshold, 0.01));
  is_blunt_ = terms_.is_repeated_in_noise && error_at_quick_noise > plain_resolution * 2 / 3;
  const double tolerance =
      std::max(threshold / (terms_.needs_proof ? 2 : 1), std::abs(change_.centre) / 4);
  // Where neither kind of pair shows a loss, it does not matter by how much they differ.
  const bool is_close =
      (!terms_.needs_proof && std::max(plain.centre, change_.centre) <= threshold) ||
      allows(gap, -tolerance, tolerance, Flaw::change);

  if (standing_ == Standing::refuted) return;
  is_wide_ = is_gross_ || (!is_close && std::abs(gap.centre) > 2 * plain_resolution);
  agrees = (terms_.needs_proof ? is_proven(plain, gap) : is_close) && agrees && !is_gross_;
  standing_ = agrees ? Standing::confirmed : Standing::open;
}

}  // namespace perfgate::schedule
