#include "measure/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>

#include "core/text.hpp"
#include "core/units.hpp"
#include "measure/harness_cases.hpp"
#include "measure/size.hpp"
#include "measure/stopping.hpp"
#include "measure/trial.hpp"

namespace perfgate::measure {

struct Suite::Member {
  Measured measured;           // Filled at once for a benchmark that runs nothing.
  std::optional<Trial> trial;  // For any other.
  std::size_t position = 0;
  std::deque<policy::Rule> rules;  // One for each of the trial's series.
  std::vector<RuledSeries> picked;
  ScheduleTerms terms;
  bool sampling = false;
  bool finished = false;

  // A benchmark with a format finds new series as it runs.
  void update_rules(const policy::Policy& policy, const Selection& selection) {
    picked.clear();
    const auto& all = trial->series();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i == rules.size()) rules.push_back(policy.rule_for(all[i].subject));
      if (selection.picks(all[i].subject)) picked.push_back({&all[i], &rules[i]});
    }
    terms = schedule_terms(*measured.benchmark, picked);
  }

  [[nodiscard]] std::size_t metrics() const {
    // Guessing at a case that has not run keeps the earlier ones from stopping too soon.
    constexpr std::size_t usual_in_a_case = 3;
    if (measured.benchmark->harness_case && trial->solo_pairs() == 0) return usual_in_a_case;
    const auto counted = std::count_if(picked.begin(), picked.end(), [](const RuledSeries& each) {
      return !each.series->subject.metric.usual.is_detail || each.rule->action != Action::ignore;
    });
    return static_cast<std::size_t>(counted) + (measured.benchmark->counts_instructions ? 1 : 0);
  }

  [[nodiscard]] Wants wants(std::size_t family) const {
    if (!trial || (trial->fault() && trial->fault()->side == Side::head)) return {};
    const Spent spent = trial->spent();
    Wants wanted = wants_of(picked, spent, family);
    if (sampling) wanted.evidence = !trial->fault() && wants_a_larger_sample(picked, spent);
    wanted.solo_runs = wanted.solo_runs || spent.pairs == 0 ||
                       (trial->awaits_confirmation() && spent.seconds < terms.time_limit);
    return wanted;
  }
};

Suite::Suite(const std::vector<config::Benchmark>& benchmarks,
             const workspace::Workspace& workspace, const policy::Policy& policy, Options options,
             Progress& progress)
    : policy_(policy), options_(std::move(options)), progress_(progress) {
  std::vector<Measured*> harnesses;
  for (const config::Benchmark& benchmark : benchmarks) {
    if (!options_.selection.may_pick(benchmark)) continue;
    Member& member = add_member(benchmark);
    member.measured.fault = workspace.tree(Side::head).fault;
    if (member.measured.fault) continue;
    if (benchmark.harness) {
      harnesses.push_back(&member.measured);
    } else if (benchmark.size.empty()) {
      member.trial.emplace(benchmark, workspace, policy_, options_.seed, [this] { show_status(); });
      member.update_rules(policy_, options_.selection);
    } else {
      // Before anything runs, as a benchmark may write into the tree.
      member.measured.series = {measure_size(benchmark, workspace, member.measured.warnings)};
      member.measured.fault = member.measured.series.front().fault;
    }
  }
  for (Measured* const whole : harnesses) add_cases(*whole, workspace);
  for (const auto& member : members_) member->position = member->trial ? ++trials_ : 0;
}

Suite::Member& Suite::add_member(const config::Benchmark& benchmark) {
  Member& member = *members_.emplace_back(std::make_unique<Member>());
  member.measured.benchmark = &benchmark;
  member.sampling = options_.sample_noise;
  return member;
}

// `whole` keeps what concerns no one case, and the benchmarks that only base has.
void Suite::add_cases(Measured& whole, const workspace::Workspace& workspace) {
  const config::Benchmark& benchmark = *whole.benchmark;
  const auto on_tick = [this] { show_status(); };
  activity_ = printable_line(benchmark.name) + ": listing its benchmarks";
  const HarnessCases found = find_cases(benchmark, workspace, on_tick);
  whole.fault = found.fault;
  whole.warnings = found.warnings;
  for (const auto& note : found.notes) whole.notices.push_back(benchmark.name + ": " + note);

  const auto is_picked = [&](const Subject& subject) { return options_.selection.picks(subject); };
  for (const auto& [driver, subjects] : found.cases) {
    if (std::none_of(subjects.begin(), subjects.end(), is_picked)) continue;
    if (driver.names.head.empty()) {
      for (const Subject& subject : subjects) {
        whole.series.push_back(
            {.subject = subject, .notes = {"Base's program has it, and head's does not."}});
      }
      continue;
    }
    config::Benchmark& one = cases_.emplace_back(benchmark);
    one.harness_case = subjects.front();
    Member& member = add_member(one);
    member.trial.emplace(one, workspace, policy_, options_.seed, on_tick, driver);
    member.update_rules(policy_, options_.selection);
  }
}

Suite::~Suite() = default;

std::size_t Suite::family() const {
  std::size_t count = 0;
  for (const auto& member : members_) count += member->metrics();
  return count;
}

double Suite::budget_left() const {
  if (!options_.budget) return std::numeric_limits<double>::infinity();
  double left = *options_.budget - watch_.seconds();
  for (const auto& member : members_) left += member->trial ? member->trial->counting_seconds() : 0;
  return left;
}

// Each round shares what is left of the budget equally, so time that settled benchmarks did not
// use goes to the undecided. A benchmark is also taken up again if it stopped while the suite was
// thought to be smaller, and its verdict does not hold at the wider interval.
void Suite::run() {
  watch_ = {};
  for (bool ran = true; ran;) {
    std::vector<Member*> open;
    const std::size_t size = family();
    for (const auto& member : members_) {
      if (member->wants(size).anything()) open.push_back(member.get());
    }
    ran = false;
    std::size_t waiting = open.size();
    for (Member* const member : open) {
      const double slice = budget_left() / static_cast<double>(waiting);
      ran = advance(*member, slice, --waiting) || ran;
    }
  }
  complete_ = true;
}

bool Suite::advance(Member& member, double slice, std::size_t waiting) {
  Trial& trial = *member.trial;
  const auto can_afford_a_pair = [&] {
    const auto [pairs, seconds] = trial.spent();
    return seconds / static_cast<double>(std::max<std::size_t>(pairs, 1)) < budget_left();
  };
  if (!can_afford_a_pair()) return false;

  const std::string label = fmt::format("[{}/{}] {}", member.position, trials_,
                                        printable_line(member.measured.benchmark->title()));
  const std::size_t others = family() - member.metrics();
  Wants wants = member.wants(family());
  const Stopwatch turn;
  double next_estimate = 0;
  expected_end_.reset();
  do {
    activity_ = fmt::format("{}: run {}", label, trial.spent().pairs + 1);
    show_status();
    trial.run_pair(member.terms, wants.evidence);
    member.update_rules(policy_, options_.selection);
    const std::size_t size = others + member.metrics();
    wants = member.wants(size);
    member.finished = !wants.anything();
    if (turn.seconds() >= next_estimate) {
      update_estimate(member, size, waiting);
      next_estimate = turn.seconds() + 0.5;
    }
  } while (!member.finished && turn.seconds() < slice && can_afford_a_pair());

  const bool failed = trial.fault().has_value();
  progress_.step(fmt::format("{}: {} in {}", label,
                             failed ? "failed" : count_of(trial.spent().pairs, "run") + " a side",
                             format_duration(trial.spent().seconds)));
  return true;
}

// Benchmarks that are still to come are taken to be as long as the average so far.
void Suite::update_estimate(const Member& member, std::size_t family, std::size_t waiting) {
  const double this_one = seconds_to_go(member.picked, member.trial->spent(), family);
  const double average = (watch_.seconds() + this_one) / static_cast<double>(member.position);
  const double left = std::min(this_one + average * static_cast<double>(waiting), budget_left());
  expected_end_ = watch_.seconds() + left;
}

void Suite::show_status() const {
  std::optional<double> left;
  if (expected_end_) left = std::max(*expected_end_ - watch_.seconds(), 0.0);
  progress_.status(activity_, left);
}

std::vector<Measured> Suite::results() const {
  std::vector<Measured> all;
  for (const auto& member : members_) {
    if (member->trial && !member->finished && !complete_) continue;
    Measured& measured = all.emplace_back(member->measured);
    if (!member->trial) continue;

    const Trial& trial = *member->trial;
    measured.series = trial.finished_series();
    measured.fault = trial.fault();
    measured.warnings = trial.warnings();
    measured.notices = trial.notices();
    measured.profiles = trial.own_profiles();
    measured.record = [&ran = *member->trial] { return ran.profile(); };
    const bool starved = !member->finished && trial.solo_pairs() <= member->terms.warm_up;
    if (starved && (!measured.fault || measured.fault->side == Side::base)) {
      measured.fault = {FaultKind::unmeasurable, Side::head,
                        fmt::format("the budget ran out before {} had a counted run\n"
                                    "fix: raise --budget, or pick fewer benchmarks with --filter",
                                    quote(measured.benchmark->title()))};
    }
    for (Series& series : measured.series) {
      if (!member->finished)
        series.notes.emplace_back("The budget ran out before this was finished.");
    }
  }
  return all;
}

}  // namespace perfgate::measure
