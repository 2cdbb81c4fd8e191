#pragma once

#include "workload/program/fresh_copies.hpp"
#include "workload/program/runner.hpp"

namespace perfgate::workload {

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
  // Settles how long a launch is.
  virtual void calibrate();
  // Both sides have run, and were watched.
  virtual void compare_sides(const Sides<os::FileUse>& use);

  Task task_;
  const workspace::Workspace& workspace_;
  Sides<Runner> runners_;
  Findings findings_;

 private:
  workspace::Period setups_;
  Sides<FreshCopies> copies_;
};

}  // namespace perfgate::workload
