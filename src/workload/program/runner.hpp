#pragma once

#include <functional>

#include "workload/kind.hpp"
#include "workload/program/figures.hpp"
#include "workload/program/ranks.hpp"

namespace perfgate::workload {

struct Answer {
  bool succeeded = false;
  std::string output;
  std::string errors;
  std::string failure;  // How it failed, with its last lines.
  double seconds = 0;
};

// Makes a harness run some of its cases. Its results are then read even if it fails, and may be
// none.
struct Narrowing {
  std::vector<std::string> arguments;
  std::string format;
  std::string seed_option;  // As in Listing.
  std::string title;        // In place of the runner's own, unless it is empty.
};

// One program of one benchmark. All four must outlive whatever is given this.
struct Task {
  const config::Benchmark& benchmark;
  const Program& program;
  const Output& output;
  Context& context;
};

// Launches a task on one side. `title` is its name in messages.
class Runner {
 public:
  Runner(const Task& task, Side side, std::string title);

  std::optional<Fault> set_up() { return run_helper(task_.program.setup, "setup"); }

  // As in Workload. The launch refers to this runner until it is read.
  std::optional<Fault> prepare() { return run_helper(task_.program.prepare, "prepare"); }
  os::Launch launch(std::size_t lane);
  Run read(std::size_t lane, os::Finished finished);
  // Where a launch writes its results. Empty if it only prints them.
  [[nodiscard]] fs::path output_file(std::size_t lane) const;

  // Runs `prepare`, and gives a launch for a counter or a profiler to wrap. Its figures are not
  // read. Throws Error if `prepare` failed.
  os::Launch launch_for_a_tool();

  // Any command, in the benchmark's folder and environment.
  os::Launch launch_of(Command command);

  // Runs `prepare`, then the command with more arguments, for what it prints.
  Answer ask(const std::vector<std::string>& arguments);
  [[nodiscard]] Answer answer_to(os::Launch question) const;

  // Holds for every later run.
  void narrow(Narrowing narrowing) { narrowing_ = std::move(narrowing); }

  // What {iterations} stands for in later runs. Their times are then for one iteration.
  void set_iterations(double count) { iterations_ = count; }
  [[nodiscard]] double iterations() const { return iterations_; }

  // Holds until the next call.
  void vary(Randomisation randomisation) { randomisation_ = std::move(randomisation); }

  // Each holds for every later run.
  void steer(const Steering& steering);
  void search_first(const std::string& variable, const fs::path& folder) {
    isolation_.search_first(variable, folder);
  }

  void set_variables(Environment variables) { variables_ = std::move(variables); }
  void add_option(const std::string& variable, const std::string& option) {
    variables_[variable] = launch_of({}).environment[variable] + " " + option;
  }
  // The variable names a folder that each launch finds empty.
  void give_scratch_folder(std::string variable) { scratch_variable_ = std::move(variable); }

  [[nodiscard]] fs::path plugins_folder() const { return site_.tmp / "perfgate-plugins"; }
  [[nodiscard]] Side side() const { return side_; }
  [[nodiscard]] const workspace::Site& site() const { return site_; }
  [[nodiscard]] os::Host& host() const { return task_.context.host; }
  [[nodiscard]] const fs::path& temporary_folder() const { return site_.tmp; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return isolation_.notes(); }
  [[nodiscard]] const Remarks& remarks() const { return remarks_; }

 private:
  os::Launch launch_with_input(Command command);
  [[nodiscard]] os::Launch randomised(os::Launch launch) const;
  os::Launch bare_launch(std::size_t lane);
  os::Launch main_launch(std::size_t lane);  // With its service.
  [[nodiscard]] Command main_command() const;
  [[nodiscard]] std::string title() const {
    return quote(narrowing_.title.empty() ? title_ : narrowing_.title);
  }
  void note_length(const os::Finished& finished) const;
  void read_figures(FigureReader& reader, const os::Finished& finished, Run& run);
  std::optional<Fault> run_helper(const Command& command, const std::string& key);
  [[nodiscard]] Fault fault_of(const std::string& subject, const os::Finished& finished) const;

  Task task_;
  Side side_;
  std::string title_;
  workspace::Site site_;
  workspace::Isolation isolation_;
  Narrowing narrowing_;
  double iterations_ = 1;
  Randomisation randomisation_;
  Environment variables_;  // For its own program, and not for `setup` or `prepare`.
  std::string scratch_variable_;
  std::string port_;  // While a launch with a service is put together.
  std::map<std::size_t, std::unique_ptr<FigureReader>> readers_;  // Of the lanes that are in use.
  std::unique_ptr<Ranks> ranks_;  // Of the launch that is under way; null outside a Slurm job.
  Remarks remarks_;
  bool has_left_some_unread_ = false;
};

// Copies a file of templates/ to `place`, unless it is there.
void write_template(const std::string& name, const fs::path& place);

// Equal for tasks that share one run of `setup`. Empty if it has none.
std::string setup_key(const Task& task);

// Runs `setup` on each side that is there and has no fault, once for all that share it, and adds to
// `faults`. Returns when that was.
workspace::SetupTimes set_up(const Task& task, Sides<Runner>& runners, Order order, Faults& faults);

// Keeps those that are there.
void add_faults(const Faults& more, Faults& faults);

}  // namespace perfgate::workload
