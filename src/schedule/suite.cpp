#include "schedule/suite.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>

#include "schedule/budget.hpp"
#include "schedule/corpus.hpp"
#include "schedule/narrator.hpp"

namespace perfgate::schedule {
namespace {

constexpr std::size_t first_runs = 5;

bool runs_something(const workload::Item& item) {
  return item.workload != nullptr;
}

void review_the_end_of(Member& member) {
  if (member.is_sound() && !member.is_unaffected() && !member.is_starved())
    member.workload().review_the_end();
}

struct Turn {
  Member* member;
  double apparent_loss;

  // Its claim on what is left of the budget.
  [[nodiscard]] double weight() const { return apparent_loss > 1 ? 4 : 1; }
};

class Suite {
 public:
  Suite(const std::vector<workload::Item>& items, bool has_base, const policy::Policy& policy,
        const Options& options, os::Host& host, Progress& progress)
      : has_base_(has_base),
        options_(options),
        host_(host),
        clock_(host),
        narrator_(progress, policy, clock_, has_base,
                  static_cast<std::size_t>(std::ranges::count_if(items, runs_something))) {
    for (const workload::Item& item : items) {
      Member& member = members_.emplace_back(item, policy, options, host);
      if (member.trial() != nullptr) {
        trials_.push_back(&member);
        by_workload_[&member.workload()].push_back(&member);
      }
      tests_ += member.tests();
      if (const Lineage& lineage = item.measured.lineage; lineage.is_in_corpus)
        corpora_.try_emplace(lineage.entry, policy, options, has_base).first->second.add(member);
    }
    forecast_ = Forecast(trials_.size());
  }

  // Later rounds give the time that settled benchmarks did not use to the undecided. A benchmark is
  // also taken up again if it stopped while the suite was thought to be smaller, and its verdict
  // does not hold at the wider interval.
  void run() {
    if (options_.budget) {
      give_each_its_first_runs();
    } else {
      for (const std::vector<Member*>& stretch : stretches()) {
        if (has_base_ && stretch.size() > 1) take_a_first_look(stretch);
        run_a_round(stretch);
      }
    }
    while (run_a_round(trials_) || extend_corpora()) {
    }
    for (Member* const member : trials_) review_the_end_of(*member);
  }

  [[nodiscard]] std::vector<Measured> measured(bool is_complete) const {
    const auto starved =
        std::count_if(members_.begin(), members_.end(), std::mem_fn(&Member::is_starved));
    std::vector<Measured> all;
    for (const Member& member : members_) {
      if (member.trial() != nullptr && !member.finished && !is_complete &&
          member.pairs_short_of(1) > 0)
        continue;
      Measured& measured = all.emplace_back(member.measured(!is_complete));
      if (is_complete && member.is_starved())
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

  // One benchmark may undo what another's `setup` or `prepare` did, so only neighbours that share
  // those, or have none, change places.
  [[nodiscard]] std::vector<std::vector<Member*>> stretches() const {
    std::vector<std::vector<Member*>> all(1);
    std::string last;
    for (Member* const member : trials_) {
      const std::string& key = member->workload().traits().setup_key;
      if (std::exchange(last, key) != key) all.emplace_back();
      all.back().push_back(member);
    }
    return all;
  }

  // Gives each a counted pair, and stays with one for as long as it looks worse than its threshold.
  void take_a_first_look(const std::vector<Member*>& stretch) {
    for (Member* const member : stretch) {
      if (!member->wants(share()).anything()) continue;
      run_while(*member, [&] {
        // The second pair is checked against the first, and must follow it directly.
        return member->trial()->solo_pairs() < 2 || member->pairs_short_of(1) > 0 ||
               member->apparent_loss() > 1;
      });
      if (member->finished) narrator_.say_how_it_went(*member, share());
    }
  }

  // What looks worst goes first, and gets the most time. False if none ran a pair.
  bool run_a_round(const std::vector<Member*>& members) {
    std::vector<Turn> turns;
    double weights = 0;
    for (Member* const member : members) {
      if (member->wants(share()).anything())
        weights += turns.emplace_back(Turn{member, member->apparent_loss()}).weight();
    }
    std::ranges::stable_sort(turns, std::greater(), &Turn::apparent_loss);
    bool ran = false;
    for (const Turn& turn : turns) {
      // The launches of those before it may have settled it.
      if (turn.member->wants(share()).anything())
        ran = advance(*turn.member, budget_left() * turn.weight() / weights) || ran;
      weights -= turn.weight();
    }
    return ran;
  }

  // One at a time, so that a budget which is too small goes on verdicts and not on warm-ups.
  void give_each_its_first_runs() {
    constexpr double effort_when_short = 4;  // Times what those took.
    bool has_said_so = false;
    for (std::size_t place = 0; place < trials_.size() && budget_left() > 0; ++place) {
      Member& member = *trials_[place];
      const os::Timer turn(host_);
      const bool was_finished = member.finished;
      // One that cannot get far enough leaves the time to those that may.
      while (!member.finished && member.pairs_short_of(first_runs) > 0 &&
             can_afford(member, std::max<std::size_t>(member.pairs_short_of(fewest_to_judge), 1))) {
        run_pair(member, true);
      }
      forecast_.add(member, turn.seconds());

      if (forecast_.is_short_with(budget_left())) try_the_last();
      const bool is_short = forecast_.is_short_with(budget_left());
      if (is_short && !std::exchange(has_said_so, true))
        narrator_.step(
            "the budget is too small for every benchmark, and goes on verdicts for the first ones");
      if (member.finished) {
        if (!was_finished) narrator_.say_how_it_went(member, share());
      } else if (is_short) {
        advance(member, effort_when_short * turn.seconds());
      }
    }
  }

  // Neighbours tend to be alike, so the first few alone do not show that all are slow.
  void try_the_last() {
    Member& last = *trials_.back();
    if (last.finished || last.trial()->spent().pairs > 0 || budget_left() <= 0) return;
    const os::Timer turn(host_);
    run_pair(last, true);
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
      narrator_.step(printable_line(entry) + ": more runs, for the geometric mean");
      extended = true;
    }
    return extended;
  }

  // Runs pairs until the benchmark is done or has had `slice` seconds. False if it ran none.
  bool advance(Member& member, double slice) {
    if (!can_afford(member, 1)) return false;
    const os::Timer turn(host_);
    run_while(member, [&] { return turn.seconds() < slice && can_afford(member, 1); });
    if (!member.least.any() || !member.is_sound()) narrator_.say_how_it_went(member, share());
    return true;
  }

  // Runs a pair, and more until the benchmark is done or `goes_on` says no.
  void run_while(Member& member, const std::function<bool()>& goes_on) {
    member.plan(share());
    do {
      run_pair(member, false);
    } while (!member.finished && goes_on());
  }

  // Those that can share its launch each get the pair that they want, so that they keep in step.
  void run_pair(Member& leader, bool solo_only) {
    narrator_.show_status(leader, share(), budget_left());
    const std::vector<Member*>& siblings = by_workload_.at(&leader.workload());
    if (!leader.has_begun()) {
      for (Member* const member : siblings)
        update(*member, leader, [&] { member->begin(clock_, share()); });
      return;
    }
    if (leader.finished) return;
    if (leader.is_next_relinked())
      return update(leader, leader, [&] { leader.run_over_layouts(clock_); });

    for (std::vector<Member*> rest = cohort_of(leader, siblings); !rest.empty();) {
      const Request::Kind kind = rest.front()->entrant(solo_only).request.kind;
      const auto others = std::stable_partition(rest.begin(), rest.end(), [&](const Member* each) {
        return each->entrant(solo_only).request.kind == kind;
      });
      std::vector<Member*> members(rest.begin(), others);
      rest.erase(rest.begin(), others);
      launch(members, solo_only, leader);
      if (kind.is_a_check && kind.way.is_whole) break;  // Most others had it too.
    }
  }

  // A shared launch is kept short, so that its two sides meet the same machine.
  static std::vector<Member*> cohort_of(Member& leader, const std::vector<Member*>& siblings) {
    constexpr std::size_t most_cases = 128;
    const Way way = leader.way();
    double room = std::max(0.25, 16 * leader.workload().traits().start_up_seconds) -
                  leader.as_a_case().seconds(way);
    std::vector<Member*> cohort{&leader};
    for (Member* const each : siblings) {
      if (each == &leader || !leader.can_share_with(*each)) continue;
      const double seconds = each->as_a_case().seconds(way);
      if (!way.is_whole && (seconds > room || cohort.size() == most_cases)) continue;
      room -= seconds;
      cohort.push_back(each);
    }
    return cohort;
  }

  // For members that want one kind of pair. A check of the whole program serves others too.
  void launch(std::vector<Member*> members, bool solo_only, const Member& leader) {
    workload::Workload& workload = members.front()->workload();
    std::vector<Entrant> entrants;
    entrants.reserve(members.size());
    for (const Member* const member : members) entrants.push_back(member->entrant(solo_only));
    const Request::Kind kind = entrants.front().request.kind;
    if (kind.is_a_check && kind.way.is_whole) {
      // A launch has one length, so a case with a further horizon would lengthen all the others.
      const auto horizon_of = [](const Member* each) { return each->as_a_case().horizon; };
      const double horizon = horizon_of(std::ranges::max(members, {}, horizon_of));
      for (Member* const each : by_workload_.at(&workload)) {
        if (each->finished || each->is_next_relinked() || each->way().is_whole ||
            (each->way().is_long && !kind.way.is_long) || horizon_of(each) > horizon ||
            std::ranges::count(members, each) > 0)
          continue;
        members.push_back(each);
        entrants.push_back(each->entrant(true));
        entrants.back().request = {kind};
      }
    }
    std::vector<Part> parts =
        run_round(workload, entrants, members.front()->chance(), host_, clock_);
    const bool had_all = members.size() == workload.traits().company;
    for (std::size_t i = 0; i < members.size(); ++i)
      update(*members[i], leader,
             [&] { members[i]->add(kind, std::move(parts[i]), had_all, share()); });
  }

  // Keeps the suite's totals in step with the member's.
  void update(Member& member, const Member& leader, const std::function<void()>& change) {
    const std::size_t tests = member.tests();
    const double counting_seconds = member.trial()->counting_seconds();
    change();
    tests_ += member.tests() - tests;
    counting_seconds_ += member.trial()->counting_seconds() - counting_seconds;
    member.plan(share());
    if (member.finished) review_the_end_of(member);
    if (member.finished && &member != &leader) narrator_.say_how_it_went(member, share());
  }

  bool has_base_;
  const Options& options_;
  os::Host& host_;
  os::Timer clock_;
  Narrator narrator_;
  std::deque<Member> members_;
  std::vector<Member*> trials_;  // The members that have one.
  std::map<const workload::Workload*, std::vector<Member*>> by_workload_;
  std::map<std::string, Corpus> corpora_;
  std::size_t tests_ = 0;  // The members'.
  double counting_seconds_ = 0;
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
