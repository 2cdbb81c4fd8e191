#include "schedule/audits/lockstep.hpp"

#include <cmath>
#include <limits>

#include "workload/pair.hpp"

namespace perfgate::schedule {
namespace {

constexpr std::size_t solo_pairs_first = 2;
constexpr std::size_t solo_pairs_in_haste = 10;

// CPU time is what a busy neighbour disturbs least.
Times cpu_times_of(const Usages& pair) {
  return {pair.base.cpu_seconds, pair.head.cpu_seconds};
}

double luckiest(const std::vector<Usages>& pairs, Side side) {
  return std::ranges::min(each_run(pairs, side, &os::Usage::cpu_seconds));
}

}  // namespace

Lockstep::Lockstep(const LockstepTerms& terms)
    : terms_(terms),
      audit_({.threshold = terms.threshold,
              .least_level = std::exp(-plain_resolution),
              .most_level = std::numeric_limits<double>::infinity(),
              .needs_proof = true,
              .is_repeated = true}) {}

void Lockstep::add_solo(const Usages& pair) {
  if (ruled_out_) return;
  solo_.push_back(pair);
  audit_.add_plain(cpu_times_of(pair));
  const double room = workload::pairs_that_fit(memory_of(solo_), terms_.free_memory);
  if (room < 1) return rule_out("two copies would take too much memory");
  terms_.lanes = static_cast<std::size_t>(std::min(room, static_cast<double>(terms_.lanes)));
  if (solo_.size() >= solo_pairs_first) {
    doubt_ = time_off_the_core(solo_, std::max(terms_.threshold, 0.01) / 4);
    if (!doubt_ && !terms_.insisted) doubt_ = unequal_memory(solo_);
  }
  review();
}

void Lockstep::add_round(std::span<const Usages> pairs) {
  std::vector<Times> times;
  for (const Usages& pair : pairs) {
    for (const Side side : both_sides) {
      if (pair[side].cpu_seconds < luckiest(solo_, side) / 3)
        return refute("it skips its work when a second copy is running");
    }
    times.push_back(cpu_times_of(pair));
  }
  lockstep_.insert(lockstep_.end(), pairs.begin(), pairs.end());
  audit_.add_quick(times);
  review();
}

void Lockstep::rule_out(std::string reason) {
  if (!ruled_out_) doubt_ = std::move(reason);
  ruled_out_ = true;
}

void Lockstep::refute(std::string reason) {
  rule_out(std::move(reason));
  refuted_ = true;
}

bool Lockstep::solo_is_due() const {
  return doubt_ || solo_.size() < solo_pairs_first || audit_.wants_a_plain_pair(false);
}

void Lockstep::review() {
  if (audit_.standing() == Audit::Standing::refuted) {
    return refute(audit_.flaw() == Audit::Flaw::level ? "it takes quite another time on one core"
                                                      : "solo runs and lockstep disagree");
  }
  const stats::Estimate& change = audit_.change();
  if (doubt_ || lockstep_.empty() || change.degrees_of_freedom == 0) return;
  if (!terms_.insisted &&
      std::abs(change.centre) > std::log1p(terms_.threshold) + plain_resolution &&
      is_not_zero(change, sure_enough))
    return rule_out("the change is large enough for solo runs to show");
  if (!is_hasty_ || !is_crowding_in_the_way()) return;
  is_hasty_ = false;
  lockstep_.clear();
  audit_.forget_the_quick();
}

// Copies evict each other's cache at every turn, and so do pairs on other cores.
bool Lockstep::is_crowding_in_the_way() const {
  // A slow spell of the machine may look like crowding, but not in the luckiest runs.
  const auto slows = [&](Side side) {
    return luckiest(lockstep_, side) > luckiest(solo_, side) * std::exp(plain_resolution / 2);
  };
  if (audit_.inflation() == 1 || std::ranges::none_of(both_sides, slows)) return false;
  const stats::Estimate& change = audit_.change();
  const bool may_matter = change.centre * audit_.shrinkage() > std::log1p(terms_.threshold);
  return (may_matter && is_not_zero(change, sure_enough)) ||
         (!is_confirmed() && solo_.size() >= solo_pairs_in_haste);
}

}  // namespace perfgate::schedule
