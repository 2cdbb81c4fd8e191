#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "config/plan.hpp"
#include "measure/figures.hpp"
#include "measure/harness.hpp"
#include "workspace/workspace.hpp"

namespace perfgate::measure {

struct Run {
  std::optional<Fault> fault;
  Figures figures;
  os::Usage usage;
  std::optional<os::FileUse> file_use;
};

// Makes a harness run one of its cases.
struct Narrowing {
  Arguments arguments;
  std::string format;
  std::function<bool(Identity&)> claim;  // As Harness::claim.
};

// Launches one benchmark on one side.
class Runner {
 public:
  Runner(const config::Benchmark& benchmark, const workspace::Workspace& workspace, Side side,
         std::function<void()> on_tick);

  std::optional<Fault> set_up();
  // Runs `prepare`, then the command.
  Run run(bool watch_files);

  // Runs `prepare`, and gives the launch of the command for the caller to make. Empty if `prepare`
  // failed. Figures are not read.
  std::optional<os::Launch> prepared_launch();
  // The same, for a counter or a profiler to wrap. Throws Error if `prepare` failed.
  os::Launch launch_for_a_tool();
  // Any command, in the benchmark's folder and environment.
  os::Launch launch_of(const Command& command);

  // Runs `prepare`, then the command with more arguments, for what it prints.
  Answer ask(const Arguments& arguments);
  // Holds for every later run.
  void narrow(Narrowing narrowing) { narrowing_ = std::move(narrowing); }

  // What {iterations} stands for in later runs. Their times are then for one iteration.
  void set_iterations(double count) { iterations_ = count; }
  [[nodiscard]] double iterations() const { return iterations_; }

  // For later runs; -1 leaves them free.
  void hold_to(int core) { core_ = core; }

  // Lengthens the environment, which moves the program's stack.
  void pad_environment(std::size_t bytes) { padding_ = bytes; }

  // Has Python look in this folder of the side's tree before any installed package.
  void import_first_from(const fs::path& folder);

  [[nodiscard]] const fs::path& temporary_folder() const { return site_.tmp; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return isolation_.notes(); }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  os::Launch main_launch();
  [[nodiscard]] Command main_command() const;
  void keep_own_case(formats::Results& results) const;
  [[nodiscard]] fs::path output_file() const;
  std::optional<Fault> run_helper(const Command& command, const std::string& key);
  [[nodiscard]] Fault fault_of(const std::string& subject, const os::Finished& finished) const;

  const config::Benchmark& benchmark_;
  Side side_;
  workspace::Site site_;
  workspace::Isolation isolation_;
  std::function<void()> on_tick_;
  Narrowing narrowing_;
  double iterations_ = 1;
  int core_ = -1;
  std::size_t padding_ = 0;
  std::vector<std::string> warnings_;
};

// Runs `setup` on each side that has no fault, and records any. Returns when that was.
workspace::Period set_up_both(Sides<Runner>& runners, std::array<Side, 2> order,
                              Sides<std::optional<Fault>>& faults,
                              const workspace::Workspace& workspace);

}  // namespace perfgate::measure
