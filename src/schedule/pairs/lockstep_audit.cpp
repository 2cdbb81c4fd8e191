#include "schedule/pairs/lockstep_audit.hpp"

#include <cmath>

#include "stats/intervals.hpp"

namespace perfgate::schedule {
namespace {

using os::Usage;

constexpr std::size_t solo_pairs_first = 2;
constexpr std::size_t fewest_to_compare = 3;
constexpr std::size_t solo_pairs_in_haste = 10;
constexpr std::size_t rounds_between_checks = 2;
constexpr std::size_t rounds_between_checks_once_confirmed = 8;

// Two-sided alphas: to believe lockstep, and to give it up for good.
constexpr double sure_enough = 0.1;
constexpr double very_sure = 0.001;

double log_ratio(double value, double to) {
  constexpr double clock_step = 1e-6;
  return std::log(std::max(value, clock_step) / std::max(to, clock_step));
}

stats::Estimate change_in(const std::vector<Usages>& pairs, double Usage::*time) {
  std::vector<double> changes;
  changes.reserve(pairs.size());
  for (const Usages& pair : pairs) changes.push_back(log_ratio(pair.head.*time, pair.base.*time));
  return stats::trimmed_mean(changes);
}

bool is_not_zero(const stats::Estimate& estimate, double alpha) {
  const Interval interval = estimate.interval(alpha);
  return interval.low * interval.high > 0;
}

}  // namespace

LockstepAudit::LockstepAudit(const AuditTerms& terms)
    : terms_(terms), tolerance_(std::max(terms.threshold, 0.01) / 4), lanes_(terms.lanes) {}

void LockstepAudit::add_solo(const Usages& pair, std::size_t lane) {
  if (ruled_out_) return;
  solo_.push_back(pair);
  rounds_since_solo_ = 0;
  for (const Side side : both_sides) {
    if (lockstep_.empty()) break;
    inflation_[side].push_back(
        log_ratio(lockstep_.at(last_round_ + lane)[side].cpu_seconds, pair[side].cpu_seconds));
  }
  const double room = pairs_that_fit(solo_, terms_.free_memory);
  if (room < 1) return rule_out("two copies would take too much memory");
  if (room < static_cast<double>(lanes_)) lanes_ = static_cast<std::size_t>(room);
  if (solo_.size() >= solo_pairs_first) doubt_ = doubt_from_solo_runs();
  review();
}

void LockstepAudit::add_round(std::span<const Usages> pairs) {
  for (const Usages& pair : pairs) {
    for (const Side side : both_sides) {
      if (pair[side].cpu_seconds < std::ranges::min(each_run(solo_, side, &Usage::cpu_seconds)) / 3)
        return refute("it skips its work when a second copy is running");
    }
  }
  last_round_ = lockstep_.size();
  lockstep_.insert(lockstep_.end(), pairs.begin(), pairs.end());
  ++rounds_since_solo_;
  review();
}

void LockstepAudit::rule_out(std::string reason) {
  if (!ruled_out_) doubt_ = std::move(reason);
  ruled_out_ = true;
}

void LockstepAudit::refute(std::string reason) {
  rule_out(std::move(reason));
  refuted_ = true;
}

bool LockstepAudit::awaits_solo_pairs() const {
  return !doubt_ && !confirmed_ && lockstep_.size() >= fewest_to_compare;
}

bool LockstepAudit::solo_is_due() const {
  if (doubt_ || solo_.size() < solo_pairs_first) return true;
  return rounds_since_solo_ >=
         (confirmed_ ? rounds_between_checks_once_confirmed : rounds_between_checks);
}

void LockstepAudit::review() {
  confirmed_ = is_too_close_ = false;
  if (doubt_ || lockstep_.size() < fewest_to_compare || solo_.size() < fewest_to_compare) return;
  const bool crowding_is_known = check_crowding();
  if (ruled_out_) return;
  confirmed_ = check_agreement() && crowding_is_known;
  if (ruled_out_ || !is_hasty_ || !is_crowding_in_the_way()) return;
  is_hasty_ = confirmed_ = is_too_close_ = false;
  lockstep_.clear();
  inflation_ = {};
}

bool LockstepAudit::is_crowding_in_the_way() const {
  // A slow spell of the machine may look like crowding, but not in the luckiest runs.
  const auto slows = [&](Side side) {
    const auto luckiest = [&](const std::vector<Usages>& pairs) {
      return std::ranges::min(each_run(pairs, side, &Usage::cpu_seconds));
    };
    return log_ratio(luckiest(lockstep_), luckiest(solo_)) > solo_resolution / 2;
  };
  if (crowding_ == 1 || std::ranges::none_of(both_sides, slows)) return false;
  const stats::Estimate change = change_in(lockstep_, &Usage::cpu_seconds);
  const bool may_matter = change.centre * shrinkage() > std::log1p(terms_.threshold);
  return (may_matter && is_not_zero(change, sure_enough)) ||
         (!confirmed_ && solo_.size() >= solo_pairs_in_haste);
}

std::optional<std::string> LockstepAudit::doubt_from_solo_runs() const {
  if (auto reason = time_off_the_core(solo_, tolerance_); reason || terms_.insisted) return reason;
  return unequal_memory(solo_);
}

// Copies evict each other's cache at every turn, and so do pairs on other cores.
bool LockstepAudit::check_crowding() {
  if (inflation_.head.size() < fewest_to_compare) return false;
  const std::vector<double>& samples = std::ranges::max(
      inflation_.base, inflation_.head, {},
      [](const std::vector<double>& each) { return std::abs(stats::median(each)); });
  const double typical = stats::median(samples);
  crowding_ = typical > solo_resolution ? std::exp(typical) : 1;
  if (typical >= -solo_resolution) return true;
  if (stats::trimmed_mean(samples).interval(very_sure).high < -solo_resolution)
    refute("it does less work on one core");
  return false;
}

bool LockstepAudit::check_agreement() {
  const double threshold = std::log1p(terms_.threshold);
  const stats::Estimate lockstep = change_in(lockstep_, &Usage::cpu_seconds);
  if (!terms_.insisted && std::abs(lockstep.centre) > threshold + solo_resolution &&
      is_not_zero(lockstep, sure_enough))
    rule_out("the change is large enough for solo runs to show");

  const auto gap_to = [&](const stats::Estimate& solo) {
    return stats::Estimate{solo.centre - lockstep.centre,
                           std::hypot(solo.standard_error, lockstep.standard_error),
                           std::min(solo.degrees_of_freedom, lockstep.degrees_of_freedom)};
  };
  // By CPU time, which a busy neighbour disturbs least; waiting has been looked at already.
  const stats::Estimate solo = change_in(solo_, &Usage::cpu_seconds);
  for (const stats::Estimate& gap :
       {gap_to(solo), gap_to(change_in(solo_, &Usage::wall_seconds))}) {
    if (is_not_zero(gap, very_sure) &&
        std::abs(gap.centre) > std::max(2 * tolerance_, std::abs(lockstep.centre) / 4))
      refute("solo runs and lockstep disagree");
  }

  const Interval gap = gap_to(solo).interval(sure_enough);
  if (std::max(-gap.low, gap.high) >= solo_resolution) return false;
  // A loss that they come near to resolving, they must see for themselves.
  if (lockstep.centre > threshold)
    return lockstep.centre <= solo_resolution / 3 || lockstep.centre + gap.low > 0;

  is_too_close_ = lockstep.centre * shrinkage() > threshold;
  const bool suggests_a_loss = gap.low > 0 && solo.centre > threshold;
  return !is_too_close_ && !suggests_a_loss && gap.high * shrinkage() < solo_resolution;
}

}  // namespace perfgate::schedule
