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
  void move_files(Order order, bool at_any_cost) override;
  void vary(const Accidents& accidents) override;
  std::optional<Fault> prepare(Side side) override { return runners_[side].prepare(); }
  os::Launch launch(Side side, std::size_t lane) override;
  Run read(Side side, std::size_t lane, os::Finished finished) override;
  Sides<Run> run_first_pair(Order order) override;
  void review_second_pair(Order order, const Sides<Run>& runs) override;
  bool proves_unaffected() override;
  std::unique_ptr<Layouts> layouts(const LayoutRequest& request) override;
  std::vector<Series> count_once() override;
  [[nodiscard]] Findings findings() const override;
  Recording profile(const Conduct& conduct) override;

 protected:
  // After `setup`, and not counted as measuring.
  virtual void compile() {}
  // Settles how long a launch is: by default, the one count of {iterations} that makes both sides'
  // last `min_sample_time`. A side that fails gets its fault.
  virtual void calibrate();
  // Whose files a side's watched launch used.
  [[nodiscard]] virtual Provenance provenance_of(Side side, const Run& run) const;
  // Both sides have run, and were watched.
  virtual void compare_sides(const Sides<os::FileUse>& use);
  // Launches head under a close watch. Its figures, if all that it touched is the same on base.
  std::optional<Figures> run_if_unaffected();
  // Whether its first pair is under way.
  [[nodiscard]] bool is_inspecting() const { return stage_ == Stage::inspecting; }

  Task task_;
  const workspace::Workspace& workspace_;
  Sides<Runner> runners_;
  Findings findings_;
  std::set<Steering> steering_;                  // What its launches have been given.
  os::Watching watching_ = os::Watching::files;  // In the first pair.

 private:
  // Calibration comes before the first pair, which may take several launches of each side.
  enum class Stage { calibrating, inspecting, measuring };

  [[nodiscard]] const std::string& title() const { return outline_.heading.main.benchmark; }
  Sides<Run> run_watched(Order order);
  // Warns, or fails head.
  void heed(const std::optional<Doubt>& doubt);
  // Where a side took the project's code from outside its tree, has both sides look in their own
  // first. If so, the pair must be run again.
  bool steer(const Sides<Run>& runs);
  // Raises the doubts of whose files one side's watched launch really used.
  void inspect(Side side, const Run& run);
  // Gives the run a fault if the side's last launch did not do its work.
  void check_work(Side side, Run& run);
  // Keeps up only the watching that later launches need, and can bear.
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
  SetupTimes setups_;
  Sides<FreshCopies> copies_;
};

}  // namespace perfgate::workload
