#include "schedule/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>

#include "schedule/budget.hpp"
#include "schedule/corpus.hpp"
#include "util/units.hpp"

namespace perfgate::schedule {
namespace {

constexpr std::size_t first_runs = 5;

class Suite {
 public:
  Suite(const std::vector<workload::Item>& items, bool has_base, const policy::Policy& policy,
        const Options& options, os::Host& host, Progress& progress)
      : has_base_(has_base), options_(options), host_(host), progress_(progress), clock_(host) {
    for (const workload::Item& item : items) {
      Member& member = members_.emplace_back(item, policy, options, host, clock_);
      if (member.trial() != nullptr) trials_.push_back(&member);
      tests_ += member.tests();
      if (const Lineage& lineage = item.measured.lineage; lineage.is_in_corpus)
        corpora_.try_emplace(lineage.entry, policy, options, has_base).first->second.add(member);
    }
    forecast_ = Forecast(trials_.size());
  }

  // Each round shares what is left of the budget equally, so time that settled benchmarks did not
  // use goes to the undecided. A benchmark is also taken up again if it stopped while the suite was
  // thought to be smaller, and its verdict does not hold at the wider interval.
  void run() {
    if (options_.budget) give_each_its_first_runs();
    for (bool ran = true; ran || extend_corpora();) {
      std::vector<std::size_t> open;
      for (std::size_t place = 0; place < trials_.size(); ++place) {
        if (trials_[place]->wants(share()).anything()) open.push_back(place);
      }
      ran = false;
      std::size_t waiting = open.size();
      for (const std::size_t place : open) {
        const double slice = budget_left() / static_cast<double>(waiting);
        ran = advance(place, slice, --waiting) || ran;
      }
    }
  }

  [[nodiscard]] std::vector<Measured> measured(bool is_complete) const {
    const auto starved =
        std::count_if(members_.begin(), members_.end(), std::mem_fn(&Member::is_starved));
    std::vector<Measured> all;
    for (const Member& member : members_) {
      if (member.trial() != nullptr && !member.finished && !is_complete) continue;
      Measured& measured = all.emplace_back(member.measured());
      if (member.is_starved())
        measured.fault = forecast_.shortage(options_, static_cast<std::size_t>(starved));
    }
    for (const auto& [entry, corpus] : corpora_) {
      if (is_complete) all.push_back(corpus.measured(all));
    }
    return all;
  }

 private:
  // Of each test, as far as the suite is known.
  [[nodiscard]] double share() const {
    std::size_t tests = tests_;
    for (const auto& [entry, corpus] : corpora_) tests += corpus.tests();
    return policy::share_of_each(options_.allowance, tests);
  }

  [[nodiscard]] double budget_left() const {
    return options_.budget.value_or(std::numeric_limits<double>::infinity()) - clock_.seconds() +
           counting_seconds_;
  }

  // One at a time, so that a budget which is too small goes on verdicts and not on warm-ups.
  void give_each_its_first_runs() {
    constexpr double effort_when_short = 4;  // Times what those took.
    bool has_said_so = false;
    for (std::size_t place = 0; place < trials_.size() && budget_left() > 0; ++place) {
      Member& member = *trials_[place];
      const std::size_t waiting = trials_.size() - place - 1;
      const os::Timer turn(host_);
      // One that cannot get far enough leaves the time to those that may.
      while (!member.finished && member.pairs_short_of(first_runs) > 0 &&
             can_afford(member, std::max<std::size_t>(member.pairs_short_of(fewest_to_judge), 1))) {
        if (progress_.shows_status()) show_status(place, waiting);
        run_pair(member, false);
      }
      forecast_.add(member, turn.seconds());

      if (forecast_.is_short_with(budget_left())) try_the_last();
      const bool is_short = forecast_.is_short_with(budget_left());
      if (is_short && !std::exchange(has_said_so, true))
        progress_.step(
            "the budget is too small for every benchmark, and goes on verdicts for the first ones");
      if (member.finished) {
        say_how_it_went(place);
      } else if (is_short) {
        advance(place, effort_when_short * turn.seconds(), waiting);
      }
    }
  }

  // Neighbours tend to be alike, so the first few alone do not show that all are slow.
  void try_the_last() {
    Member& last = *trials_.back();
    if (last.finished || last.trial()->spent().pairs > 0 || budget_left() <= 0) return;
    const os::Timer turn(host_);
    run_pair(last, false);
    if (last.is_sound()) forecast_.foresee(turn.seconds() * (first_runs + 1));
  }

  [[nodiscard]] bool can_afford(const Member& member, std::size_t more_pairs) const {
    const auto [pairs, seconds] = member.spent();
    return seconds / static_cast<double>(std::max<std::size_t>(pairs, 1)) *
               static_cast<double>(more_pairs) <
           budget_left();
  }

  // False if no corpus wants more pairs for its geometric means.
  bool extend_corpora() {
    bool extended = false;
    for (auto& [entry, corpus] : corpora_) {
      if (options_.sample_noise) continue;
      const std::size_t tests_before = corpus.tests_of_members();
      const bool has_more = corpus.extend(share());
      tests_ += corpus.tests_of_members() - tests_before;
      if (!has_more) continue;
      progress_.step(printable_line(entry) + ": more runs, for the geometric mean");
      extended = true;
    }
    return extended;
  }

  // Runs pairs until the benchmark is done or has had `slice` seconds. False if it ran none.
  bool advance(std::size_t place, double slice, std::size_t waiting) {
    Member& member = *trials_[place];
    if (!can_afford(member, 1)) return false;
    bool evidence_wanted = member.wants(share()).evidence;
    const os::Timer turn(host_);
    estimate_ = {};
    do {
      if (progress_.shows_status()) show_status(place, waiting);
      evidence_wanted = run_pair(member, evidence_wanted).evidence;
    } while (!member.finished && turn.seconds() < slice && can_afford(member, 1));
    if (member.least_pairs == 0 || !member.is_sound()) say_how_it_went(place);
    return true;
  }

  // Keeps the suite's totals in step with the member's. Returns what it wants next.
  Wants run_pair(Member& member, bool evidence_wanted) {
    const double share_before = share();
    tests_ -= member.tests();
    counting_seconds_ -= member.trial()->counting_seconds();
    member.run_pair(evidence_wanted, share_before);
    tests_ += member.tests();
    counting_seconds_ += member.trial()->counting_seconds();
    const Wants wants = member.wants(share());
    member.finished = !wants.anything();
    return wants;
  }

  [[nodiscard]] std::string label_of(std::size_t place) const {
    return fmt::format("[{}/{}] {}", place + 1, trials_.size(),
                       printable_line(trials_[place]->heading().main.benchmark));
  }

  void say_how_it_went(std::size_t place) {
    const Member& member = *trials_[place];
    if (member.is_unaffected()) return progress_.step(label_of(place) + ": unaffected");
    std::string runs =
        count_of(member.trial()->spent().pairs, "run") + (has_base_ ? " a side" : "");
    if (const std::size_t layouts = member.spent().pairs - member.trial()->spent().pairs;
        layouts > 0)
      runs += " and " + count_of(layouts, "layout");
    progress_.step(fmt::format("{}: {} in {}", label_of(place), member.is_sound() ? runs : "failed",
                               format_duration(member.spent().seconds)));
  }

  // Benchmarks that are still to come are taken to be as long as the average so far.
  void show_status(std::size_t place, std::size_t waiting) {
    constexpr double seconds_between_estimates = 0.5;
    const std::size_t pairs = trials_[place]->spent().pairs;
    const double now = clock_.seconds();
    if (pairs > 0 && (!estimate_ || now >= estimate_->made + seconds_between_estimates)) {
      const double this_one = trials_[place]->seconds_to_go(share());
      const double average = (now + this_one) / static_cast<double>(place + 1);
      estimate_ = {
          now, now + std::min(this_one + average * static_cast<double>(waiting), budget_left())};
    }
    progress_.status(fmt::format("{}: run {}", label_of(place), pairs + 1),
                     estimate_ ? std::optional(estimate_->end - now) : std::nullopt);
  }

  struct Estimate {
    double made;
    double end;
  };

  bool has_base_;
  const Options& options_;
  os::Host& host_;
  Progress& progress_;
  os::Timer clock_;
  std::deque<Member> members_;
  std::vector<Member*> trials_;  // The members that have one.
  std::map<std::string, Corpus> corpora_;
  std::size_t tests_ = 0;  // The members'.
  double counting_seconds_ = 0;
  std::optional<Estimate> estimate_;
  Forecast forecast_{0};
};

}  // namespace

Measurements measure(const std::vector<workload::Item>& items, bool has_base,
                     const policy::Policy& policy, const Options& options, os::Host& host,
                     Progress& progress) {
  Suite suite(items, has_base, policy, options, host, progress);
  Measurements measurements{.has_base = has_base};
  try {
    suite.run();
  } catch (const Interrupted& interrupt) {
    measurements.interruption = interrupt.problem();
  }
  measurements.benchmarks = suite.measured(!measurements.interruption);
  policy::record_stops(measurements, policy, options.allowance);
  return measurements;
}

}  // namespace perfgate::schedule
