#include "workload/harness/case_workload.hpp"

#include <algorithm>
#include <cmath>

#include "stats/descriptive.hpp"
#include "workload/program/program_workload.hpp"

namespace perfgate::workload {
namespace {

class CaseWorkload final : public ProgramWorkload {
 public:
  CaseWorkload(const Task& task, const Measured& heading, CaseSetting setting,
               Sides<std::string> names)
      : ProgramWorkload(task, heading),
        program_(std::move(setting.program)),
        vouching_(std::move(setting.vouching)),
        group_(std::move(setting.group)),
        names_(std::move(names)) {
    if (names_.base == names_.head) vouching_->add(names_.head);
    outline_.is_on.base = !names_.base.empty();
    outline_.faults = program_->faults;
    if (group_) outline_.order_key = heading.name + "/" + group_->names.front();
    outline_.is_one_case = outline_.is_brief = true;
    if (program_->harness->timed_part != nullptr) watching_ = os::Watching::files_and_company;
    for (const Side side : both_sides) {
      if (outline_.is_on[side]) program_->equip(runners_[side], side);
    }
    if (outline_.is_on.base && names_.base != names_.head)
      findings_.notes.push_back("Base calls it " + quote(names_.base) + ".");
  }

  Run read(Side side, std::size_t lane, os::Finished finished) override {
    crashed_[side] = finished.crashed;
    Run run = ProgramWorkload::read(side, lane, std::move(finished));
    if (const auto timed_part = program_->harness->timed_part)
      run.figures.timed_part = timed_part(run.figures.results);
    return run;
  }

  Sides<Run> run_first_pair(Order order) override {
    auto group = std::exchange(group_, nullptr);
    Sides<Run> runs = ProgramWorkload::run_first_pair(order);
    group_ = std::move(group);
    return runs;
  }

  Sides<Run> run_each(Order order, int core, os::Watching watching) override {
    const bool may_share = group_ && !fault() && watching == os::Watching::nothing;
    auto runs = may_share ? run_in_group(order, core) : std::nullopt;
    return runs ? std::move(*runs) : Workload::run_each(order, core, watching);
  }

  [[nodiscard]] bool shares_launches() const override { return group_ != nullptr; }

  void stop_sharing() override { group_.reset(); }

  [[nodiscard]] Findings findings() const override {
    Findings all = ProgramWorkload::findings();
    if (!shares_launches() || (pairs_read_ == 0 && !group_->failure)) return all;
    all.remarks.notices.push_back(
        task_.benchmark.name + ": " +
        group_->failure.value_or(
            "Quick test cases shared their launches. Any that looked worse then ran alone."));
    if (!group_->failure) all.remarks.asides.push_back(all.remarks.notices.back());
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
      const Length own = std::exchange(length_, {length_.seconds});
      aim_at(names, Side::head, nullptr);
      auto figures = run_if_unaffected();
      aim(own);
      return figures;
    });
    return true;
  }

  Recording profile(const Conduct& conduct) override {
    // The harness's own start-up should be a small part of the profile.
    constexpr double sample_seconds = 0.25;
    stop_sharing();
    settle_length(std::max(sample_seconds, task_.program.min_sample_time.value_or(0)));
    Recording recording = ProgramWorkload::profile(conduct);
    recording.fixes_its_work = can_fix_iterations();
    return recording;
  }

 private:
  void calibrate() override {
    // A program that is slow to start may as well measure for as long, unless lockstep can make a
    // short sample sharp.
    const double share_of_start = program_->harness->timed_part != nullptr ? 0.25 : 1;
    constexpr double longest_own_choice = 0.5;
    const std::optional<double> usual = program_->harness->sample_seconds;
    if (!usual) return aim({});
    const double seconds = task_.program.min_sample_time.value_or(
        std::clamp(share_of_start * program_->startup_seconds, *usual, longest_own_choice));
    settle_length(seconds);
    findings_.remarks.notices.push_back(
        task_.benchmark.name +
        (can_fix_iterations()
             ? ": Each benchmark ran alone, with the same number of iterations on both sides."
             : ": Each benchmark ran alone. The harness cannot be given a number of iterations, "
               "and chose its own."));
    findings_.remarks.asides.push_back(findings_.remarks.notices.back());
  }

  // Takes a launch of each side, if need be. A side that fails is left for its first real run to
  // report.
  void settle_length(double seconds) {
    if (program_->harness->needs_its_warm_up_found)
      return aim({.seconds = seconds, .warm_up_rounds = warm_up_rounds(seconds)});
    aim({seconds});
    if (!can_fix_iterations()) return;
    // The slower side sets the count, so that no regression can make a launch endless.
    std::optional<double> iterations;
    for (const Side side : both_sides) {
      if (!outline_.is_on[side]) continue;
      const Run trial = run(side);
      if (trial.fault || trial.figures.results.iterations < 1) continue;
      iterations = std::min(trial.figures.results.iterations, iterations.value_or(1e15));
    }
    if (iterations) aim({seconds, static_cast<std::uint64_t>(*iterations)});
  }

  // The side that is slower to settle sets it for both.
  std::size_t warm_up_rounds(double seconds) {
    constexpr std::size_t spare_rounds = 2;
    if (length_.warm_up_rounds > 0)
      return static_cast<std::size_t>(
          std::ceil(static_cast<double>(length_.warm_up_rounds) * length_.seconds / seconds));
    std::size_t most = 0;
    for (const Side side : both_sides) {
      if (outline_.is_on[side]) most = std::max(most, rounds_to_settle(side, seconds));
    }
    return most + spare_rounds;
  }

  std::size_t rounds_to_settle(Side side, double seconds) {
    constexpr std::array<std::size_t, 2> tries{10, 40};
    constexpr double near_enough = 1.2;
    for (const std::size_t rounds : tries) {
      aim({.seconds = seconds, .rounds = rounds});
      const Run trial = run(side);
      if (trial.fault || trial.figures.results.readings.empty()) return 0;
      const std::vector<double>& times = trial.figures.results.readings.front().values;
      if (times.size() != rounds) return 0;  // It keeps its own.
      const double steady =
          near_enough * stats::median(std::span(times).subspan(times.size() * 2 / 3));
      const auto cold = static_cast<std::size_t>(
          std::ranges::find_if(times, [&](double time) { return time <= steady; }) - times.begin());
      if (cold <= rounds / 2) return cold;
    }
    add_once(findings_.notes,
             "It was still getting faster after its warm-up. A longer "
             "min_sample_time lengthens that too.");
    return tries.back() / 2;
  }

  [[nodiscard]] std::function<bool(Identity&)> claim_on(Side side) const {
    return [this, side](Identity& result) {
      if (!program_->harness->claim(result, names_[side], names_.head)) return false;
      result.name.insert(0, program_->prefix);
      return true;
    };
  }

  void aim_at(const std::vector<std::string>& names, Side side,
              std::function<bool(Identity&)> claim) {
    const Harness& harness = *program_->harness;
    const Listing& listing = program_->listings[side];
    runners_[side].narrow({harness.arguments(names, length_, listing, task_.program.command),
                           harness.name, std::move(claim), listing.seed_option});
  }

  void aim(Length length) {
    length_ = length;
    for (const Side side : both_sides) {
      if (outline_.is_on[side]) aim_at({names_[side]}, side, claim_on(side));
    }
  }

  // Empty if it has to run alone after all.
  std::optional<Sides<Run>> run_in_group(Order order, int core) {
    if (pairs_read_ == group_->pairs.size()) {
      if (group_->failure) return std::nullopt;
      for (const Side side : both_sides) aim_at(group_->names, side, nullptr);
      Sides<Run> runs = Workload::run_each(order, core, os::Watching::nothing);
      aim(length_);
      if (runs.base.fault || runs.head.fault) return after_a_failure(std::move(runs));
      group_->pairs.push_back(std::move(runs));
    }
    Sides<Run> runs = group_->pairs[pairs_read_++];
    for (const Side side : both_sides) {
      if (!keep_claimed(runs[side].figures.results, claim_on(side))) return std::nullopt;
    }
    return runs;
  }

  // Test cases need not work in this company or this order. But a crash of head alone may never
  // come again, and must not be lost.
  std::optional<Sides<Run>> after_a_failure(Sides<Run> runs) {
    const std::string launch = "one launch of the test cases " + join(group_->names, ", ");
    group_->failure = "They ran alone after a failure in " + launch + ".";
    if (runs.base.fault || !runs.head.fault || !crashed_.head) return std::nullopt;
    keep_claimed(runs.base.figures.results, claim_on(Side::base));
    runs.head.fault->problem.cause += ", in " + launch;
    return runs;
  }

  [[nodiscard]] bool can_fix_iterations() const {
    return std::ranges::all_of(both_sides, [&](Side side) {
      return !outline_.is_on[side] || program_->listings[side].can_fix_iterations;
    });
  }

  std::shared_ptr<const HarnessProgram> program_;
  std::shared_ptr<Vouching> vouching_;
  std::shared_ptr<CaseGroup> group_;
  std::size_t pairs_read_ = 0;  // Of the group's.
  Sides<bool> crashed_{};       // In its last launch.
  Sides<std::string> names_;
  Length length_;
};

}  // namespace

std::unique_ptr<Workload> make_case(const Task& task, const Measured& heading, CaseSetting setting,
                                    Sides<std::string> names) {
  return std::make_unique<CaseWorkload>(task, heading, std::move(setting), std::move(names));
}

}  // namespace perfgate::workload
