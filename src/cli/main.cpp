#include <fcntl.h>
#include <unistd.h>

#include <ctime>

#include "cli/ci_environment.hpp"
#include "cli/console.hpp"
#include "cli/github_job.hpp"
#include "cli/history_commands.hpp"
#include "cli/options.hpp"
#include "cli/outputs.hpp"
#include "gate/bisect.hpp"
#include "gate/causes.hpp"
#include "gate/init.hpp"
#include "gate/judge_files.hpp"
#include "gate/noise.hpp"
#include "gate/preview.hpp"
#include "model/json/report.hpp"
#include "os/machine.hpp"
#include "os/signals.hpp"
#include "report/listing.hpp"
#include "slurm/script.hpp"
#include "slurm/worker.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::cli {
namespace {

int exit_code(Outcome outcome) {
  switch (outcome) {
    case Outcome::pass: return 0;
    case Outcome::fail: return 1;
    case Outcome::inconclusive: return 3;
    default: return 2;
  }
}

// Returns text to print, where the command makes no comparison.
std::optional<std::string> execute(Options& options, Report& report) {
  gate::Request& request = options.request;
  ConsoleProgress progress(options.quiet, options.verbose);
  request.in_ci = in_ci();
  request.ci_workspace = ci_workspace();
  if (options.verb == Verb::compare && request.names.base.empty())
    request.ci_event = read_ci_event();
  if (options.verb == Verb::init) return gate::init(request, options.dry_run, progress);
  if (options.verb == Verb::list) return report::to_terminal(gate::preview_benchmarks(request));
  request.report_files = report_files(options.destinations);
  if (!request.history.empty()) request.report_files.push_back(request.history);
  if (options.dry_run) return report::to_terminal(gate::preview_comparison(request, progress));

  if (const auto problem = drop_harmful_destinations(options)) {
    throw Error(problem->cause, problem->fix);
  }
  for (const fs::path& file : report_files(options.destinations)) check_publishable(file);
  if (options.verb == Verb::history) return run_history(options);
  report.seed = request.measuring.seed;
  if (options.verb == Verb::report) {
    report = from_json(read_file(options.saved_report), options.saved_report);
    if (report.explanation && options.destinations.contains(Output::junit))
      throw Error("this report is an explanation, and has no verdicts for JUnit",
                  "leave out --junit");
  } else if (options.verb == Verb::explain) {
    gate::explain_files(request, report);
  } else if (options.verb == Verb::judge) {
    gate::judge_files(request, report);
  } else if (options.verb == Verb::noise) {
    gate::measure_noise(request, progress, report);
  } else if (options.verb == Verb::bisect) {
    gate::bisect(request, progress, report);
  } else if (options.verb == Verb::record) {
    record_and_store(request, progress, report);
  } else {
    compare_and_store(request, progress, report);
  }
  return std::nullopt;
}

int run(const std::vector<std::string>& arguments) {
  const Stopwatch watch;
  Options options;
  Report report{.started = utc_time(std::time(nullptr)), .machine = os::this_machine()};
  try {
    if (arguments.size() == 2 && arguments.front() == slurm::worker_command) {
      ConsoleProgress progress(false, false);
      slurm::work(arguments.back(), progress);
      return 0;
    }
    auto text = parse_options(arguments, options);
    if (!text) text = execute(options, report);
    if (text) return print(STDOUT_FILENO, *text) ? 0 : exit_code(Outcome::error);
  } catch (const Error& error) {
    record_problem(report, {error.what(), error.fix()});
  } catch (const Interrupted& interrupt) {
    record_problem(report, {interrupt.what(), "run it again; finished builds are kept"});
  } catch (const fs::filesystem_error& error) {
    record_problem(report, {error.what(), "check that path's permissions, and the free space"});
  } catch (const std::exception& error) {
    record_problem(report, {error.what(), "unless memory ran out, this is a bug in perfgate"});
  }
  if (options.verb != Verb::report) report.seconds = watch.seconds();
  if (options.dry_run) options.destinations = {};
  drop_harmful_destinations(options);
  publish(report, options);
  const bool gates = options.verb == Verb::compare || options.verb == Verb::judge;
  if (gates && !options.dry_run && on_github()) tell_github_job(report, options.destinations);
  return exit_code(report.verdict);
}

// If a standard stream were closed, the next file to be opened would take its place.
void fill_standard_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

}  // namespace
}  // namespace perfgate::cli

int main(int argc, char** argv) {
  perfgate::cli::fill_standard_streams();
  perfgate::os::catch_interrupts();
  return perfgate::cli::run({argv + 1, argv + argc});
}
