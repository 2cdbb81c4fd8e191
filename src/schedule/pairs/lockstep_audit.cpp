#include "schedule/pairs/lockstep_audit.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "stats/intervals.hpp"

namespace perfgate::schedule {
namespace {

using os::Usage;

constexpr std::size_t solo_pairs_first = 2;
constexpr std::size_t fewest_to_compare = 3;
constexpr std::size_t pairs_between_checks = 2;
constexpr std::size_t pairs_between_checks_once_confirmed = 8;

constexpr double shortest_run = 0.01;   // Seconds; a shorter run is hardly two turns.
constexpr double long_turn = 0.016;     // Seconds; time enough to refill a cache.
constexpr double most_waiting = 0.1;    // Of the wall time.
constexpr double most_inflation = 1.3;  // Keeps a reported change within a quarter of the truth.
constexpr double sure_inflation = 1.15;
constexpr double large_change = 0.2;         // Solo runs settle this quickly, and more surely.
constexpr double gross_disagreement = 0.12;  // Solo pairs must exclude this much.
constexpr double visible_loss = 0.04;        // Above this, they must also show some loss.
constexpr double fairly_sure = 0.1;          // Two-sided alphas.
constexpr double very_sure = 0.001;

template <class Read>
std::vector<double> each(const std::vector<Usages>& pairs, Side side, Read read) {
  std::vector<double> values;
  values.reserve(pairs.size());
  for (const Usages& pair : pairs) values.push_back(std::invoke(read, pair[side]));
  return values;
}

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

// The share of each run that a side spends off the CPU, in rising order. A busy machine also keeps
// a program off the CPU, so a run that never blocked counts as none.
std::vector<double> waiting(const std::vector<Usages>& pairs, Side side) {
  auto shares = each(pairs, side, [](const Usage& run) {
    return run.blocks <= 1 ? 0 : std::max(0.0, 1 - run.cpu_seconds / run.wall_seconds);
  });
  std::sort(shares.begin(), shares.end());
  return shares;
}

double typical_blocks(const std::vector<Usages>& pairs, Side side) {
  return stats::trimmed_mean(each(pairs, side, &Usage::blocks)).centre;
}

bool blocks_differ(const std::vector<Usages>& pairs) {
  const double base = typical_blocks(pairs, Side::base);
  const double head = typical_blocks(pairs, Side::head);
  return std::abs(head - base) > 0.15 + 0.1 * std::min(base, head);
}

}  // namespace

LockstepAudit::LockstepAudit(double threshold, bool insisted, double free_memory)
    : threshold_(std::log1p(threshold)),
      tolerance_(std::max(threshold, 0.01) / 4),
      insisted_(insisted),
      free_memory_(free_memory) {}

void LockstepAudit::add_solo(const Usages& pair) {
  if (ruled_out_) return;
  solo_.push_back(pair);
  since_solo_ = 0;
  for (const Side side : both_sides) {
    if (lockstep_.empty()) break;
    inflation_[side].push_back(
        log_ratio(lockstep_.back()[side].cpu_seconds, pair[side].cpu_seconds));
  }
  if (solo_.size() >= solo_pairs_first) doubt_ = doubt_from_solo_runs();
  review();
}

void LockstepAudit::add_lockstep(const Usages& pair) {
  for (const Side side : both_sides) {
    const auto solo = each(solo_, side, &Usage::cpu_seconds);
    if (pair[side].cpu_seconds < *std::min_element(solo.begin(), solo.end()) / 3) {
      return refute("it skips its work when a second copy is running");
    }
  }
  // A wait that strikes only some runs may have missed every solo pair.
  const double lag = pair.head.wall_seconds - pair.base.wall_seconds -
                     std::max(pair.head.cpu_seconds - pair.base.cpu_seconds, 0.0);
  if (pair.head.blocks > pair.base.blocks && lag > pair.base.cpu_seconds / 2 + 2 * turn_seconds_)
    return rule_out("head sometimes waits");
  lockstep_.push_back(pair);
  ++since_solo_;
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
  return since_solo_ >= (confirmed_ ? pairs_between_checks_once_confirmed : pairs_between_checks);
}

void LockstepAudit::review() {
  confirmed_ = false;
  if (doubt_ || lockstep_.size() < fewest_to_compare || solo_.size() < fewest_to_compare) return;
  const bool costs_agree = check_costs();
  if (ruled_out_ || lockstep_.empty()) return;
  confirmed_ = check_agreement() && costs_agree;
}

std::optional<std::string> LockstepAudit::doubt_from_solo_runs() const {
  Sides<double> waits;  // In a lucky run, which a neighbour has not touched.
  Sides<double> typical_waits;
  Sides<double> memory;
  for (const Side side : both_sides) {
    const auto parallel = each(solo_, side, &Usage::was_parallel);
    if (*std::max_element(parallel.begin(), parallel.end()) > 0) {
      return name_of(side) + " uses more than one core";
    }
    const auto shares = waiting(solo_, side);
    waits[side] = shares[shares.size() / 4];
    typical_waits[side] = stats::trimmed_mean(shares).centre;
    memory[side] = stats::median(each(solo_, side, &Usage::peak_bytes));
  }
  for (const Side side : both_sides) {
    const double seconds = stats::median(each(solo_, side, &Usage::cpu_seconds));
    if (!insisted_ && stats::median(each(solo_, side, &Usage::wall_seconds)) < shortest_run) {
      return "its runs are too short to take turns";
    }
    if (waits[side] > most_waiting) return name_of(side) + " spends time waiting";
    if (typical_blocks(solo_, side) > 20 + 200 * seconds) {
      return name_of(side) + " often blocks, as on a lock or a pipe";
    }
  }
  if (std::abs(waits.head - waits.base) > tolerance_ ||
      std::abs(typical_waits.head - typical_waits.base) > 2 * tolerance_ || blocks_differ(solo_)) {
    return "one side waits more than the other";
  }
  if (memory.base + memory.head > free_memory_ / 2) return "two copies would take too much memory";
  const double growth = std::abs(memory.head - memory.base);
  if (!insisted_ && growth > std::max(static_cast<double>(mebibyte), 0.05 * memory.base)) {
    return "the sides' memory differs, and sharing a cache could hide or inflate the cost of that";
  }
  return std::nullopt;
}

// A side that costs more in lockstep than solo is losing its cache to the other at every turn.
bool LockstepAudit::check_costs() {
  if (inflation_.head.size() < fewest_to_compare) return false;
  bool satisfied = true;
  for (const Side side : both_sides) {
    const stats::Estimate inflation = stats::trimmed_mean(inflation_[side]);
    if (std::abs(inflation.centre) <= std::log(most_inflation)) continue;
    satisfied = false;
    const Interval interval = inflation.interval(fairly_sure);
    if (interval.high < -std::log(sure_inflation)) refute("it does less work on one core");
    if (interval.low <= std::log(sure_inflation)) continue;
    if (turn_seconds_ == long_turn) refute("the two copies slow each other, as by sharing a cache");
    turn_seconds_ = long_turn;
    lockstep_.clear();
    inflation_ = {};
    break;
  }
  return satisfied;
}

bool LockstepAudit::check_agreement() {
  const stats::Estimate lockstep = change_in(lockstep_, &Usage::cpu_seconds);
  const Interval change = lockstep.interval(fairly_sure);
  if (!insisted_ && std::abs(lockstep.centre) > std::log1p(large_change) &&
      change.low * change.high > 0) {
    rule_out("the change is large enough for solo runs to show");
  }

  const auto gap = [&](double Usage::*time) {
    const stats::Estimate solo = change_in(solo_, time);
    return stats::Estimate{solo.centre - lockstep.centre,
                           std::hypot(solo.standard_error, lockstep.standard_error),
                           std::min(solo.degrees_of_freedom, lockstep.degrees_of_freedom)};
  };
  for (const auto time : {&Usage::wall_seconds, &Usage::cpu_seconds}) {
    const stats::Estimate difference = gap(time);
    const Interval interval = difference.interval(very_sure);
    if (interval.low * interval.high > 0 &&
        std::abs(difference.centre) > std::max(2 * tolerance_, std::abs(lockstep.centre) / 4)) {
      refute("solo runs and lockstep disagree");
    }
  }
  // By CPU time, which a busy neighbour disturbs least; waiting has been looked at already.
  const Interval interval = gap(&Usage::cpu_seconds).interval(fairly_sure);
  const bool loss_is_unproven = lockstep.centre > visible_loss && -interval.low >= lockstep.centre;
  // A wait that spins on the clock, for one, costs half as much on a shared core.
  const bool may_hide_a_loss = lockstep.centre <= threshold_ && interval.low > 0 &&
                               change_in(solo_, &Usage::cpu_seconds).centre > threshold_;
  return std::max(-interval.low, interval.high) < gross_disagreement && !loss_is_unproven &&
         !may_hide_a_loss;
}

}  // namespace perfgate::schedule
