#include "schedule/audits/ladder.hpp"

#include <algorithm>

#include "schedule/pairs/inquiry.hpp"
#include "stats/descriptive.hpp"

namespace perfgate::schedule {
namespace {

bool is_as_plain(Way way, Way as) {
  return (way.is_whole || !as.is_whole) && (way.is_long || !as.is_long);
}

// The time of a timed part, without any wait for a core. All the waits of its launch may be its
// own.
double own_time(const workload::TimedPart& part, const Reading& time, const os::Usage& usage) {
  if (usage.blocks <= 1) return std::min(part.wall_seconds, part.cpu_seconds);
  const double asleep = usage.wall_seconds - usage.running_seconds - usage.queued_seconds;
  const double in_other_threads = usage.cpu_seconds - usage.running_seconds;
  const double waits = std::max(asleep, 0.0) + std::max(in_other_threads, 0.0);
  return std::min(part.wall_seconds, part.cpu_seconds + waits / std::max(time.iterations, 1.0));
}

std::vector<double> times_of(const workload::Run& run, const std::string& metric, bool sums) {
  const std::vector<Reading>& readings = run.figures.results.readings;
  if (const auto& part = run.figures.timed_part;
      !sums && part && part->cpu_seconds > 0 && !readings.empty())
    return {own_time(*part, readings.front(), run.usage)};
  std::vector<double> times;
  for (const Reading& reading : readings) {
    if (reading.metric.name == metric)
      times.push_back(sums ? stats::mean(reading.values) : stats::median(reading.values));
  }
  return times;
}

}  // namespace

// A side that is alone is held against itself.
Ladder::AllTimes Ladder::times_in(const Sides<workload::Run>& runs, bool sums) const {
  const std::string& metric = case_.heading.main.metric.name;
  const std::vector<double> head = times_of(runs.head, metric, sums);
  std::vector<double> base = times_of(runs.base, metric, sums);
  if (base.size() != head.size()) base = head;
  AllTimes times;
  for (std::size_t i = 0; i < head.size(); ++i) times.push_back({base[i], head[i]});
  return times;
}

void Ladder::Check::add(const AllTimes& times, bool is_plain) {
  if (audits.empty()) audits.resize(times.size(), Audit(terms));
  for (std::size_t i = 0; i < std::min(times.size(), audits.size()); ++i)
    is_plain ? audits[i].add_plain(times[i]) : audits[i].add_quick({&times[i], 1});
}

bool Ladder::Check::is_refuted() const {
  return std::ranges::count(audits, Audit::Standing::refuted, &Audit::standing) > 0;
}

void Ladder::begin(double threshold) {
  // Factors by which a shortcut may move a side's time: one alone, and the two together. A cost
  // that it leaves out can hide a whole loss, while one that it adds only thins a loss out.
  constexpr double leeway = 1.25;
  constexpr double upward_leeway = 1.5;
  constexpr double joint_leeway = 2;
  AuditTerms terms{threshold, 1 / leeway, upward_leeway};
  const AuditTerms of_sums = terms;
  terms.spares_plain_pairs = true;
  checks_.clear();
  // Only the check of length is repeated: the whole program may cost far more than one case.
  if (!way_.is_long)
    checks_.emplace_back(Check{{way_.is_whole, true}, terms}).terms.is_repeated_in_noise = true;
  if (!way_.is_whole && traits_.company > 1) checks_.push_back({{true, way_.is_long}, terms});
  // Only the costliest pairs show what needs both the length and the company.
  if (checks_.size() > 1) {
    terms.threshold = std::max(threshold, joint_leeway - 1);
    terms.least_level = 1 / joint_leeway;
    terms.most_level = joint_leeway;
    checks_.push_back({{true, true}, terms});
  }
  for (Check& check : checks_) {
    for (const auto& [way, times] : plainer_) {
      if (is_as_plain(way, check.plain)) check.add(times, true);
    }
  }
  if (!way_.is_long) checks_.push_back({{way_.is_whole, true}, of_sums, true});
}

void Ladder::add(Way way, const Sides<workload::Run>& runs, bool is_a_sample) {
  if (!traits_.is_harness) return;
  const AllTimes times = times_in(runs, false);
  if (!is_a_sample || way != way_) plainer_.emplace_back(way, times);
  const std::vector<Reading>& readings = runs.head.figures.results.readings;
  const bool has_rounds = !readings.empty() && readings.front().values.size() > 1;
  for (Check& check : checks_) {
    const bool is_plain = is_as_plain(way, check.plain);
    if (check.takes_sums && !has_rounds && !is_plain) continue;
    if (is_plain || is_a_sample) check.add(times, is_plain);
    if (check.takes_sums && !is_plain && is_a_sample) check.add(times_in(runs, true), true);
  }
}

std::optional<Way> Ladder::way_to_check(bool is_ending, bool has_time) const {
  for (const Check& check : checks_) {
    for (const Audit& audit : check.audits) {
      if ((has_time || audit.standing() == Audit::Standing::open) &&
          audit.wants_a_plain_pair(is_ending))
        return check.plain;
    }
  }
  return std::nullopt;
}

bool Ladder::is_in_grave_doubt() const {
  return std::ranges::any_of(checks_, [](const Check& check) {
    return std::ranges::any_of(check.audits, &Audit::has_a_wide_gap);
  });
}

bool Ladder::has_another_level() const {
  return std::ranges::any_of(checks_, [](const Check& check) {
    return std::ranges::any_of(check.audits, [](const Audit& audit) {
      return audit.standing() == Audit::Standing::refuted && audit.flaw() == Audit::Flaw::level;
    });
  });
}

void Ladder::forget_the_brief() {
  std::erase_if(plainer_, [](const auto& each) { return !each.first.is_long; });
}

bool Ladder::step_down_if_refuted() {
  const auto refuted = std::ranges::find_if(checks_, &Check::is_refuted);
  if (refuted != checks_.end()) step_to(refuted->plain);
  return refuted != checks_.end();
}

void Ladder::step_to(Way plain) {
  if (plain.is_long && !way_.is_long)
    notes_.emplace_back(
        "It was measured for as long as in the survey, as short launches give another figure.");
  if (plain.is_whole && !way_.is_whole)
    notes_.emplace_back(
        "It ran with all the benchmarks of its program, as it gives another figure without them.");
  way_ = plain;
}

void Ladder::step_past(Way failed, const std::string& note) {
  way_ = plainer_than(failed, traits_).value_or(failed);
  if (!note.empty()) notes_.push_back(note);
}

}  // namespace perfgate::schedule
