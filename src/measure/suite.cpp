#include "measure/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "measure/harness_cases.hpp"
#include "measure/size.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::measure {

Suite::Suite(const std::vector<config::Benchmark>& benchmarks,
             const workspace::Workspaces& workspaces, const policy::Policy& policy, Options options,
             Progress& progress)
    : policy_(policy),
      options_(std::move(options)),
      progress_(progress),
      context_{policy, options_.seed, [this] { show_status(); }} {
  std::vector<Measured*> harnesses;
  for (const config::Benchmark& benchmark : benchmarks) {
    if (!options_.selection.may_pick(benchmark)) continue;
    const workspace::Workspace& workspace = workspaces.at(benchmark.variant);
    Member& member = add_member(benchmark);
    if (benchmark.is_in_corpus)
      corpora_.try_emplace(benchmark.entry, benchmark).first->second.add(member);
    member.measured.fault = workspace.tree(Side::head).fault;
    if (member.measured.fault) continue;
    if (benchmark.harness) {
      harnesses.push_back(&member.measured);
    } else if (benchmark.size.empty()) {
      member.trial.emplace(benchmark, workspace, context_);
      member.update_rules(policy_, options_.selection);
    } else {
      // Before anything runs, as a benchmark may write into the tree.
      member.measured.series = {measure_size(benchmark, workspace, member.measured.warnings)};
      member.measured.fault = member.measured.series.front().fault;
    }
  }
  for (Measured* const whole : harnesses)
    add_cases(*whole, workspaces.at(whole->benchmark->variant));
  for (const auto& member : members_) member->position = member->trial ? ++trials_ : 0;
}

Member& Suite::add_member(const config::Benchmark& benchmark) {
  Member& member = *members_.emplace_back(std::make_unique<Member>());
  member.measured.benchmark = &benchmark;
  member.sampling = options_.sample_noise;
  return member;
}

// `whole` keeps what concerns no one case, and the benchmarks that only base has.
void Suite::add_cases(Measured& whole, const workspace::Workspace& workspace) {
  const config::Benchmark& benchmark = *whole.benchmark;
  activity_ = printable_line(benchmark.name) + ": listing its benchmarks";
  const HarnessCases found = find_cases(benchmark, workspace, context_.on_tick);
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
    member.trial.emplace(one, workspace, context_, driver);
    member.update_rules(policy_, options_.selection);
  }
}

std::size_t Suite::family() const {
  std::size_t count = options_.metrics_elsewhere;
  for (const auto& member : members_) count += member->metrics();
  for (const auto& [entry, corpus] : corpora_) count += corpus.metrics();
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
  for (bool ran = true; ran || extend_corpora();) {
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

bool Suite::extend_corpora() {
  bool extended = false;
  for (auto& [entry, corpus] : corpora_) {
    if (options_.sample_noise || !corpus.extend(policy_, options_.selection, family())) continue;
    progress_.step(printable_line(entry) + ": more runs, for the geometric mean");
    extended = true;
  }
  return extended;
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
  if (member.least_pairs > 0 && !failed) return true;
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
    all.push_back(member->outcome());
  }
  for (const auto& [entry, corpus] : corpora_) {
    if (complete_) all.push_back(corpus.outcome(all));
  }
  return all;
}

}  // namespace perfgate::measure
