#include "schedule/suite.hpp"

#include <fmt/format.h>

#include <limits>
#include <map>

#include "schedule/corpus.hpp"
#include "util/units.hpp"

namespace perfgate::schedule {
namespace {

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
  }

  // Each round shares what is left of the budget equally, so time that settled benchmarks did not
  // use goes to the undecided. A benchmark is also taken up again if it stopped while the suite was
  // thought to be smaller, and its verdict does not hold at the wider interval.
  void run() {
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
    std::vector<Measured> all;
    for (const Member& member : members_) {
      if (member.trial() == nullptr || member.finished || is_complete)
        all.push_back(member.measured());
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

  // False if no corpus wants more pairs for its geometric means.
  bool extend_corpora() {
    bool extended = false;
    for (auto& [entry, corpus] : corpora_) {
      if (options_.sample_noise || !corpus.extend(share())) continue;
      progress_.step(printable_line(entry) + ": more runs, for the geometric mean");
      extended = true;
    }
    return extended;
  }

  // Runs pairs until the benchmark is done or has had `slice` seconds. False if it ran none.
  bool advance(std::size_t place, double slice, std::size_t waiting) {
    Member& member = *trials_[place];
    const Trial& trial = *member.trial();
    const auto can_afford_a_pair = [&] {
      const auto [pairs, seconds] = trial.spent();
      return seconds / static_cast<double>(std::max<std::size_t>(pairs, 1)) < budget_left();
    };
    if (!can_afford_a_pair()) return false;

    const std::string label = fmt::format("[{}/{}] {}", place + 1, trials_.size(),
                                          printable_line(member.heading().main.benchmark));
    Wants wants = member.wants(share());
    const os::Timer turn(host_);
    estimate_ = {};
    do {
      if (progress_.shows_status()) show_status(label, place, waiting);
      run_pair(member, wants.evidence);
      wants = member.wants(share());
      member.finished = !wants.anything();
    } while (!member.finished && turn.seconds() < slice && can_afford_a_pair());

    if (member.least_pairs > 0 && member.is_sound()) return true;
    const std::string runs = count_of(trial.spent().pairs, "run") + (has_base_ ? " a side" : "");
    progress_.step(fmt::format("{}: {} in {}", label, member.is_sound() ? runs : "failed",
                               format_duration(trial.spent().seconds)));
    return true;
  }

  // Keeps the suite's totals in step with the member's.
  void run_pair(Member& member, bool evidence_wanted) {
    tests_ -= member.tests();
    counting_seconds_ -= member.trial()->counting_seconds();
    member.run_pair(evidence_wanted);
    tests_ += member.tests();
    counting_seconds_ += member.trial()->counting_seconds();
  }

  // Benchmarks that are still to come are taken to be as long as the average so far.
  void show_status(const std::string& label, std::size_t place, std::size_t waiting) {
    constexpr double seconds_between_estimates = 0.5;
    const std::size_t pairs = trials_[place]->trial()->spent().pairs;
    const double now = clock_.seconds();
    if (pairs > 0 && (!estimate_ || now >= estimate_->made + seconds_between_estimates)) {
      const double this_one = trials_[place]->seconds_to_go(share());
      const double average = (now + this_one) / static_cast<double>(place + 1);
      estimate_ = {
          now, now + std::min(this_one + average * static_cast<double>(waiting), budget_left())};
    }
    progress_.status(fmt::format("{}: run {}", label, pairs + 1),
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
