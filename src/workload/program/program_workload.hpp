#pragma once

#include "workload/inspect/inner_failures.hpp"
#include "workload/inspect/kept_results.hpp"
#include "workload/inspect/work_done.hpp"
#include "workload/program/fresh_copies.hpp"
#include "workload/program/runner.hpp"

namespace perfgate::workload {

// A kind of benchmark that runs a Program.
class ProgramKind : public Kind {
 public:
  Program program;
  Output output;

  [[nodiscard]] std::vector<Subject> subjects() const override { return output.subjects(); }
  [[nodiscard]] std::vector<Metric> printed_metrics() const override {
    return output.printed_metrics();
  }
  [[nodiscard]] bool is_open() const override { return output.is_open(); }
  [[nodiscard]] std::string text() const override { return program.command.text(); }
  [[nodiscard]] fs::path working_folder() const override { return program.cwd; }

  void fill(const config::Filling& filling) override {
    program.fill(filling);
    filling.path(output.steps.file);
  }
  void take(const config::Overrides& overrides) override { program.take(overrides); }
};

// A workload that launches a Program in each side's tree.
class ProgramWorkload : public Workload {
 public:
  explicit ProgramWorkload(const Task& task) : ProgramWorkload(task, heading_of(task.benchmark)) {}
  ProgramWorkload(const Task& task, const Measured& heading);

  double get_ready(Order order) override;
  Sides<Run> survey(const PairSpec& spec) override;
  void move_files(Order order, bool at_any_cost) override;
  void review_second_pair(Order order, const Sides<Run>& runs) override;
  void review_the_end() override;
  bool proves_unaffected(CaseId id) override;
  Layouts* layouts(const LayoutRequest& request) override;
  std::vector<Series> count_once() override;
  [[nodiscard]] Findings findings() const override;
  Recording profile(CaseId id, const Conduct& conduct) override;

 protected:
  std::optional<Fault> prepare(Side side) override { return runners_[side].prepare(); }
  os::Launch launch(Side side, const PairSpec& spec) override;
  std::vector<Run> read(Side side, const PairSpec& spec, os::Finished finished) override;

  // After `setup`, and not counted as measuring.
  virtual void compile() {}
  // Each side that can run, under the watch that `spec` has.
  virtual Sides<Run> run_watched(const PairSpec& spec) { return std::move(take(spec).front()); }
  // Whose files a side's watched launch used.
  [[nodiscard]] virtual Provenance provenance_of(Side side, const Run& run) const;
  // Both sides have run, and were watched.
  virtual void compare_sides(const Sides<os::FileUse>& use);
  // Whether nothing that has been seen of it puts it beyond a proof that it is unaffected.
  [[nodiscard]] bool can_be_unaffected() const;
  // Whether its watched pair opened the same files on both sides, with the same content.
  [[nodiscard]] bool used_the_same_files() const;
  // Launches head under a close watch. Its run, if all that it touched is the same on base.
  std::optional<Run> run_if_unaffected();

  Task task_;
  const workspace::Workspace& workspace_;
  Sides<Runner> runners_;
  Findings findings_;
  os::Watching watching_ = os::Watching::files;  // In the first pair.

 private:
  // Calibration comes before the first pair, which may take several launches of each side.
  enum class Stage { calibrating, inspecting, measuring };

  [[nodiscard]] const std::string& title() const { return whole_.heading.main.benchmark; }
  // Settles the one count of {iterations} that makes both sides' launches last `min_sample_time`.
  // A side that fails gets its fault.
  void calibrate();
  Sides<Run> watch(Order order);
  // Warns, or fails head.
  void heed(const std::optional<Doubt>& doubt);
  // Where a side took the project's code from outside its tree, has both sides look in their own
  // first. If so, the pair must be run again.
  bool steer(const Sides<Run>& runs);
  // Raises the doubts of whose files one side's watched launch really used.
  void inspect(Side side, const Run& run);
  // Gives the run a fault if the side's last launch did not do its work.
  void check_work(Side side, Run& run);
  // Does that for a watched pair, and takes another while head may have failed only by chance.
  void check_until_sure(Sides<Run>& runs, Order order);
  // Keeps up only the watching that later launches need.
  void choose_what_to_watch(const Sides<Run>& runs);
  void add_tree_memory(Run& run) const;

  Stage stage_ = Stage::calibrating;
  bool follows_shells_ = false;
  bool samples_memory_ = false;
  bool has_had_a_doubt_ = false;  // Even one that is allowed.
  std::optional<Sides<os::FileUse>> first_use_;
  std::size_t most_inner_commands_ = 0;
  InnerFailures inner_failures_;
  SameOutput same_output_;
  Sides<Yield> yields_;
  KeptResults kept_results_;
  UnreadUnits unread_units_;
  workspace::SetupTimes setups_;
  Sides<FreshCopies> copies_;
  Randomisation of_the_survey_;
  std::unique_ptr<Layouts> layouts_;
};

}  // namespace perfgate::workload
