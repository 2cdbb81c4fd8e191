#include "cli/run.hpp"

#include <ctime>

#include "app/ci/environment.hpp"
#include "cli/github_job.hpp"
#include "cli/outputs.hpp"
#include "execute/slurm/script.hpp"
#include "execute/slurm/worker.hpp"
#include "os/machine.hpp"
#include "os/process/tree/survivors.hpp"
#include "util/secrets.hpp"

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

// A run that failed may print its problem alone.
void tell_of(const std::string& survivors, Report& report) {
  if (report.problem) {
    report.problem->detail += "\n" + survivors;
  } else {
    report.remarks.warn({WarningKind::left_processes, survivors});
  }
}

app::Answer answer_to(const std::vector<std::string>& arguments, Options& options,
                      const Report& heading, Console& console, os::Host& host) {
  if (arguments.size() == 2 && arguments.front() == execute::worker_command) {
    ConsoleProgress progress(console.err, false, false);
    execute::work(arguments.back(), host, progress);
    return "";
  }
  if (auto text = parse_options(arguments, options)) return *text;

  ConsoleProgress progress(console.err, options.quiet, options.verbose);
  app::Session session{host, progress, heading, options.destinations,
                       report_files(options.destinations)};
  if (!options.dry_run) {
    if (const auto problem = drop_harmful_destinations(options)) throw Error(*problem);
    // If this run is killed or cannot write, an earlier run's verdict must not stand for it.
    for (const fs::path& file : session.own_files) withdraw_file(file);
  }
  if (!options.history.empty()) session.own_files.push_back(options.history);
  return options.run(session);
}

}  // namespace

int run(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err,
        os::Host& host) {
  const os::Timer timer(host);
  add_secrets_in(os::inherited_environment(), Masking::everywhere);
  Console console{Screen(out), Screen(err)};
  Options options;
  const Report heading{.started = utc_time(std::time(nullptr)), .machine = os::this_machine()};
  std::optional<app::Answer> answer;
  Report report = app::attempt(heading, [&](const Report& /*failure*/) {
    answer = answer_to(arguments, options, heading, console, host);
  });
  const std::string survivors = os::describe_survivors();
  if (answer) {
    if (const auto* const text = std::get_if<std::string>(&*answer)) {
      if (!survivors.empty()) console.err.print("warning: " + survivors + "\n");
      return console.out.print(*text) ? 0 : exit_code(Outcome::error);
    }
    report = std::get<Report>(std::move(*answer));
  }
  if (!survivors.empty()) tell_of(survivors, report);

  if (options.purpose != Purpose::replay) report.seconds = timer.seconds();
  if (options.dry_run) options.destinations = {};
  drop_harmful_destinations(options);
  publish(report, options, console);
  if ((options.purpose == Purpose::gate || options.tells_job) && !options.dry_run &&
      app::on_github())
    tell_github_job(report, options.destinations, console.err);
  return exit_code(report.verdict);
}

}  // namespace perfgate::cli
