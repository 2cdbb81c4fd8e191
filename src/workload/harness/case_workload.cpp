#include "workload/harness/case_workload.hpp"

#include <algorithm>

#include "workload/harness/pace.hpp"
#include "workload/harness/shared_launches.hpp"
#include "workload/program/program_workload.hpp"

namespace perfgate::workload {
namespace {

using PairKind = CaseGroup::Kind;

// A result that had no turn was measured while the other side ran.
os::TurnsTaken turns_that_cover(const formats::Results& results, const Length& length,
                                const os::TurnsTaken& taken) {
  std::set<Identity> measured;
  for (const Reading& reading : results.readings) measured.insert(reading.identity);
  const std::size_t rounds = length.warm_up_rounds > 0 ? length.rounds * length.processes : 1;
  return taken.benchmarks >= measured.size() && taken.turns >= rounds ? taken : os::TurnsTaken();
}

class CaseWorkload final : public ProgramWorkload {
 public:
  CaseWorkload(const Task& task, const Measured& heading, CaseSetting setting,
               Sides<std::string> names)
      : ProgramWorkload(task, heading),
        program_(std::move(setting.program)),
        harness_(*program_->harness),
        vouching_(std::move(setting.vouching)),
        shared_(std::move(setting.seating), host_),
        names_(std::move(names)) {
    if (names_.base == names_.head) vouching_->add(names_.head);
    outline_.is_on.base = !names_.base.empty();
    outline_.faults = program_->faults;
    outline_.is_one_case = outline_.is_brief = true;
    outline_.has_a_cpu_clock = harness_.timed_part != nullptr;
    if (outline_.has_a_cpu_clock) watching_ = os::Watching::files_and_company;
    may_take_turns_ = harness_.takes_turns && outline_.is_on.base &&
                      !outline_.prepares_each_launch && !outline_.has_a_service &&
                      !outline_.needs_whole_allocation;
    for (const Side side : both_sides) {
      if (outline_.is_on[side]) program_->equip(runners_[side], side);
    }
    if (outline_.is_on.base && names_.base != names_.head)
      findings_.notes.push_back("Base calls it " + quote(names_.base) + ".");
  }

  void move_files(Order order, bool at_any_cost) override {
    if (!has_a_pair_waiting()) ProgramWorkload::move_files(order, at_any_cost);
  }

  Run read(Side side, std::size_t lane, os::Finished finished) override {
    Run run = ProgramWorkload::read(side, lane, std::move(finished));
    average_rounds(run.figures.results, length_);
    if (outline_.has_a_cpu_clock) run.figures.timed_part = harness_.timed_part(run.figures.results);
    return run;
  }

  Sides<Run> run_first_pair(Order order) override {
    Sides<Run> runs = ProgramWorkload::run_first_pair(order);
    if (pace_)
      aim(std::exchange(pace_, std::nullopt)->length_after(runs, trier(), findings_.notes));
    first_seconds_ = runs.base.usage.wall_seconds + runs.head.usage.wall_seconds;
    shared_.note_the_first_pair(first_seconds_, length_.iterations, steering_,
                                findings_.works_alone);
    return runs;
  }

  // A launch of fewer cases is shorter, though it has kept nothing.
  void review_second_pair(Order order, const Sides<Run>& runs) override {
    if (shared_.last_pair_covers_the_first()) ProgramWorkload::review_second_pair(order, runs);
  }

  Sides<Run> run_each(Order order, int core, os::Watching watching) override {
    if (!shared_.suits_one_core()) core = -1;
    const bool is_watched = watching != os::Watching::nothing || is_inspecting();
    return in_group_or_alone(order, is_watched ? PairKind::watched : PairKind::one_after_the_other,
                             [&](double) { return Workload::run_each(order, core, watching); });
  }

  [[nodiscard]] bool takes_turns() const override {
    return may_take_turns_ && !shared_.obstacle_to_turns();
  }

  void forgo_turns(const std::string& reason) override { shared_.forgo_turns(reason); }

  [[nodiscard]] std::string why_it_forgoes_turns() const override {
    return shared_.obstacle_to_turns().value_or("");
  }

  Sides<Run> run_in_turns(Order order, int core) override {
    constexpr double longest_pair_worth_batching = 15;
    if (harness_.processes_in_turns > 1 && length_.warm_up_rounds > 0 &&
        first_seconds_ < longest_pair_worth_batching)
      return next_of_a_batch(order, core);
    return in_group_or_alone(order, PairKind::in_any_way, [&](double usual_seconds) {
      return launch_in_turns(order, core, usual_seconds);
    });
  }

  [[nodiscard]] Sharing sharing() const override { return shared_.sharing(); }
  void stop_sharing() override { shared_.stop_sharing(); }
  void keep_apart(bool is_apart) override { shared_.keep_apart(is_apart); }
  void want_more_pairs(bool are_wanted) override { shared_.want_more_pairs(are_wanted); }
  [[nodiscard]] bool has_a_pair_waiting() const override {
    return !fault() && shared_.has_a_pair_waiting();
  }

  Share take_share() override {
    Share share = shared_.take_share();
    if (batch_order_) share.order = std::exchange(batch_order_, std::nullopt);
    return share;
  }

  [[nodiscard]] Findings findings() const override {
    Findings all = ProgramWorkload::findings();
    all.remarks.add(shared_.remarks(task_.benchmark.name));
    return all;
  }

  std::optional<Figures> known_as_unaffected() override {
    const formats::Results* const results = vouching_->results_for(names_.head);
    if (results == nullptr) return std::nullopt;
    const auto claim = claim_on(Side::head);
    Figures figures;
    for (Reading reading : results->readings) {
      if (claim(reading.identity)) figures.results.readings.push_back(std::move(reading));
    }
    for (formats::Absence absence : results->absences) {
      if (claim(absence.identity)) return std::nullopt;
    }
    return figures.results.readings.empty() ? std::nullopt : std::optional(figures);
  }

  bool proves_unaffected() override {
    if (program_->variables_differ || !ProgramWorkload::proves_unaffected()) return false;
    vouching_->offer([this](const std::vector<std::string>& names) {
      aim_at(names, {length_.seconds}, Side::head, nullptr);
      auto figures = run_if_unaffected();
      aim(length_);
      return figures;
    });
    return true;
  }

  Recording profile(const Conduct& conduct) override {
    // The harness's own start-up should be a small part of the profile.
    const double sample_seconds =
        harness_.takes_turns ? std::clamp(first_seconds_ / 2, 0.25, 1.0) : 0.25;
    const Pace pace(harness_, can_fix_iterations(),
                    std::max(sample_seconds, task_.program.min_sample_time.value_or(0)));
    length_.warm_up_rounds > 0 ? aim(pace.length_with_the_warm_up_of(length_)) : settle(pace);
    Recording recording = ProgramWorkload::profile(conduct);
    recording.fixes_its_work = can_fix_iterations();
    return recording;
  }

 private:
  // Makes a pair, of whatever the runners are aimed at. That usually takes so many seconds.
  using MakePair = std::function<Sides<Run>(double usual_seconds)>;

  void calibrate() override {
    if (!harness_.sample_seconds) return aim({});
    const Pace pace(harness_, can_fix_iterations(),
                    task_.program.min_sample_time.value_or(
                        usual_sample_seconds(*program_, shared_.size(), takes_turns())));
    if (harness_.takes_turns) {
      // These are slow to start, so the first pair is their trial.
      aim(pace_.emplace(pace).trial_length());
      return;
    }
    settle(pace);
    findings_.remarks.notices.push_back(
        task_.benchmark.name +
        (can_fix_iterations()
             ? ": Each benchmark ran alone, with the same number of iterations on both sides."
             : ": Each benchmark ran alone. The harness cannot be given a number of iterations, "
               "and chose its own."));
    findings_.remarks.asides.push_back(findings_.remarks.notices.back());
  }

  // A side that fails is left for its first real run to report.
  void settle(const Pace& pace) {
    aim(pace.trial_length());
    if (!pace.needs_a_trial()) return;
    Sides<Run> trials;
    for (const Side side : {Side::head, Side::base}) {
      if (outline_.is_on[side]) trials[side] = run(side);
    }
    aim(pace.length_after(trials, trier(), findings_.notes));
  }

  Pace::Try trier() {
    return [this](Side side, const Length& length) {
      aim(length);
      return run(side);
    };
  }

  [[nodiscard]] std::function<bool(Identity&)> claim_on(Side side) const {
    return [this, side](Identity& result) {
      if (!harness_.claim(result, names_[side], names_.head)) return false;
      result.name.insert(0, program_->prefix);
      return true;
    };
  }

  void aim_at(const std::vector<std::string>& names, const Length& length, Side side,
              std::function<bool(Identity&)> claim) {
    const Listing& listing = program_->listings[side];
    runners_[side].narrow({harness_.arguments(names, length, listing, task_.program.command),
                           harness_.name, std::move(claim), listing.seed_option});
  }

  void aim(Length length) {
    length_ = std::move(length);
    for (const Side side : both_sides) {
      if (outline_.is_on[side]) aim_at({names_[side]}, length_, side, claim_on(side));
    }
  }

  Sides<Run> launch_in_turns(Order order, int core, double usual_seconds) {
    std::vector<os::Launch> launches;
    for (const Side side : order) {
      os::Launch& next = launches.emplace_back(launch(side, 0));
      const fs::path folder = runners_[side].temporary_folder() / "perfgate-turns";
      next.turns = {folder, core};
      next.environment["PERFGATE_TURNS"] = folder;
      // A side that needs the other's lock would wait for ever.
      next.timeout = std::min(2 * next.timeout, 4 * usual_seconds + 5);
      if (harness_.equip_for_turns != nullptr)
        harness_.equip_for_turns(next, length_, runners_.head);
    }
    const std::vector<os::Finished> all = host_.run_together(launches);
    Sides<Run> runs;
    for (std::size_t i = 0; i < order.size(); ++i) {
      Run& run = runs[order.at(i)] = read(order.at(i), 0, all[i]);
      run.turns = turns_that_cover(run.figures.results, length_, all[i].turns);
    }
    return runs;
  }

  // One launch of each side gives several pairs, each of two fresh processes.
  Sides<Run> next_of_a_batch(Order order, int core) {
    if (batch_.empty()) {
      const std::size_t processes = harness_.processes_in_turns;
      const Length own = length_;
      length_.processes = processes;
      aim(length_);
      Sides<Run> runs =
          launch_in_turns(order, core, first_seconds_ * static_cast<double>(processes));
      aim(own);
      if (runs.base.fault || runs.head.fault) return runs;
      for (std::size_t i = 0; i < processes; ++i, std::swap(order[0], order[1])) {
        batch_.push_back({order,
                          {run_of_one_process(runs.base, i, processes),
                           run_of_one_process(runs.head, i, processes)}});
      }
    }
    auto [own_order, runs] = std::move(batch_.front());
    batch_.pop_front();
    batch_order_ = own_order;
    return std::move(runs);
  }

  Sides<Run> in_group_or_alone(Order order, PairKind kind, const MakePair& make_pair) {
    const auto launch_several = [&](const auto& names, const auto& iterations, double seconds) {
      const Length length{.seconds = length_.seconds, .iterations_by_case = iterations};
      for (const Side side : both_sides) aim_at(names, length, side, nullptr);
      Sides<Run> runs = make_pair(first_seconds_ + seconds);
      aim(length_);
      return runs;
    };
    const auto claim = [&](Side side, formats::Results& results) {
      return !outline_.is_on[side] || keep_claimed(results, claim_on(side));
    };
    auto runs = fault() ? std::nullopt : shared_.next_pair(order, kind, {launch_several, claim});
    return runs ? std::move(*runs) : make_pair(first_seconds_);
  }

  [[nodiscard]] bool can_fix_iterations() const {
    return std::ranges::all_of(both_sides, [&](Side side) {
      return !outline_.is_on[side] || program_->listings[side].can_fix_iterations;
    });
  }

  std::shared_ptr<const HarnessProgram> program_;
  const Harness& harness_;
  std::shared_ptr<Vouching> vouching_;
  SharedLaunches shared_;
  Sides<std::string> names_;
  Length length_;
  std::optional<Pace> pace_;  // Until the first pair has settled the length.
  bool may_take_turns_ = false;
  double first_seconds_ = 0;
  std::deque<std::pair<Order, Sides<Run>>> batch_;  // What is left of it.
  std::optional<Order> batch_order_;                // Of the last pair taken from there.
};

}  // namespace

std::unique_ptr<Workload> make_case(const Task& task, const Measured& heading, CaseSetting setting,
                                    Sides<std::string> names) {
  return std::make_unique<CaseWorkload>(task, heading, std::move(setting), std::move(names));
}

}  // namespace perfgate::workload
