#include <fcntl.h>
#include <unistd.h>

#include <ctime>

#include "archive/json_report.hpp"
#include "cli/ci_environment.hpp"
#include "cli/console.hpp"
#include "cli/github_job.hpp"
#include "cli/history_commands.hpp"
#include "cli/options.hpp"
#include "cli/outputs.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "gate/bisect.hpp"
#include "gate/causes.hpp"
#include "gate/init.hpp"
#include "gate/judge_files.hpp"
#include "gate/noise.hpp"
#include "gate/preview.hpp"
#include "process/machine.hpp"
#include "process/signals.hpp"
#include "report/listing.hpp"
#include "slurm/script.hpp"
#include "slurm/worker.hpp"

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
std::optional<std::string> execute(Options& options, Comparison& comparison) {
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
  comparison.seed = request.measuring.seed;
  if (options.verb == Verb::report) {
    comparison = archive::from_json(read_file(options.saved_report), options.saved_report);
    if (comparison.explanation && options.destinations.contains(Output::junit))
      throw Error("this report is an explanation, and has no verdicts for JUnit",
                  "leave out --junit");
  } else if (options.verb == Verb::explain) {
    gate::explain_files(request, comparison);
  } else if (options.verb == Verb::judge) {
    gate::judge_files(request, comparison);
  } else if (options.verb == Verb::noise) {
    gate::measure_noise(request, progress, comparison);
  } else if (options.verb == Verb::bisect) {
    gate::bisect(request, progress, comparison);
  } else if (options.verb == Verb::record) {
    record_and_store(request, progress, comparison);
  } else {
    compare_and_store(request, progress, comparison);
  }
  return std::nullopt;
}

int run(const std::vector<std::string>& arguments) {
  const Stopwatch watch;
  Options options;
  Comparison comparison{.started = utc_time(std::time(nullptr)),
                        .machine = process::this_machine()};
  try {
    if (arguments.size() == 2 && arguments.front() == slurm::worker_command) {
      ConsoleProgress progress(false, false);
      slurm::work(arguments.back(), progress);
      return 0;
    }
    auto text = parse_options(arguments, options);
    if (!text) text = execute(options, comparison);
    if (text) return print(STDOUT_FILENO, *text) ? 0 : exit_code(Outcome::error);
  } catch (const Error& error) {
    record_problem(comparison, {error.what(), error.fix()});
  } catch (const Interrupted& interrupt) {
    record_problem(comparison, {interrupt.what(), "run it again; finished builds are kept"});
  } catch (const fs::filesystem_error& error) {
    record_problem(comparison, {error.what(), "check that path's permissions, and the free space"});
  } catch (const std::exception& error) {
    record_problem(comparison, {error.what(), "unless memory ran out, this is a bug in perfgate"});
  }
  if (options.verb != Verb::report) comparison.seconds = watch.seconds();
  if (options.dry_run) options.destinations = {};
  drop_harmful_destinations(options);
  publish(comparison, options);
  const bool gates = options.verb == Verb::compare || options.verb == Verb::judge;
  if (gates && !options.dry_run && on_github()) tell_github_job(comparison, options.destinations);
  return exit_code(comparison.verdict);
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
  perfgate::process::catch_interrupts();
  return perfgate::cli::run({argv + 1, argv + argc});
}
