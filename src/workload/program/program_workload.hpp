#pragma once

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
  [[nodiscard]] bool is_open() const override { return !output.format.empty(); }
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
  void vary(Order order, std::size_t padding, bool at_any_cost) override;
  std::optional<Fault> prepare(Side side) override { return runners_[side].prepare(); }
  os::Launch launch(Side side) override { return runners_[side].launch(); }
  Run read(Side side, os::Finished finished) override {
    return runners_[side].read(std::move(finished));
  }
  Sides<Run> run_first_pair(Order order) override;
  std::vector<Series> count_once() override;
  [[nodiscard]] Findings findings() const override;
  Recording profile(const Conduct& conduct) override;

 protected:
  // After `setup`, and not counted as measuring.
  virtual void compile() {}
  // Settles how long a launch is: by default, the one count of {iterations} that makes both sides'
  // last `min_sample_time`. A side that fails gets its fault.
  virtual void calibrate();
  // Both sides have run, and were watched.
  virtual void compare_sides(const Sides<os::FileUse>& use);

  Task task_;
  const workspace::Workspace& workspace_;
  Sides<Runner> runners_;
  Findings findings_;

 private:
  // Where Python took the project's code from outside a side's tree, has both sides look in their
  // own first. If so, the pair must be run again.
  bool steer_imports(const Sides<Run>& runs);
  // Notes whose files one side's watched launch really used.
  void inspect(Side side, const Run& run);

  workspace::Period setups_;
  Sides<FreshCopies> copies_;
};

}  // namespace perfgate::workload
