#include "measure/runner.hpp"

#include <fmt/format.h>

#include "git/export/metadata.hpp"
#include "measure/ranks.hpp"
#include "util/text.hpp"

namespace perfgate::measure {
namespace {

constexpr std::size_t lines_shown = 10;

}  // namespace

Runner::Runner(const config::Benchmark& benchmark, const workspace::Workspace& workspace, Side side,
               std::function<void()> on_tick)
    : benchmark_(benchmark),
      side_(side),
      site_(workspace.tree(side).site),
      isolation_(workspace.isolation(side, benchmark.env)),
      on_tick_(std::move(on_tick)),
      narrowing_{.format = benchmark.format} {}

os::Launch Runner::launch_of(const Command& command) {
  os::Launch launch{.arguments = isolation_.redirect(command).arguments(),
                    .directory = isolation_.redirect(benchmark_.cwd),
                    .environment = isolation_.environment(),
                    .timeout = benchmark_.timeout,
                    .on_tick = on_tick_};
  launch.environment["PWD"] = launch.directory;
  return launch;
}

Fault Runner::fault_of(const std::string& subject, const os::Finished& finished) const {
  const std::string fix =
      finished.timed_out
          ? "raise the benchmark's 'timeout', or find why it hangs"
          : fmt::format(
                "make the command succeed in {}; it has no ignored files, and finds your "
                "checkout at $PERFGATE_SOURCE",
                shell_quote(site_.folder.string()));
  return {finished.timed_out ? FaultKind::timeout : FaultKind::run_failed, side_,
          fmt::format("on {}, {} {}{}\nfix: {}", name_of(side_), subject,
                      finished.failure.value_or(""), finished.last_lines(lines_shown), fix)};
}

std::optional<Fault> Runner::run_helper(const Command& command, const std::string& key) {
  if (command.empty()) return std::nullopt;
  const std::string subject = fmt::format("the '{}' of {}", key, quote(benchmark_.name));
  const os::Finished finished = os::run(launch_of(command));
  if (finished.failure) return fault_of(subject, finished);
  if (finished.left_processes) {
    add_once(warnings_, fmt::format("Processes that {} left running were stopped, as both sides "
                                    "could end up using one server. Start a server in 'command'.",
                                    subject));
  }
  return std::nullopt;
}

std::optional<Fault> Runner::set_up() {
  return run_helper(benchmark_.setup, "setup");
}

Command Runner::main_command() const {
  return benchmark_.command.followed_by(narrowing_.arguments);
}

fs::path Runner::output_file() const {
  const bool has_one =
      main_command().mentions(config::output_placeholder) || benchmark_.format == "tau";
  return has_one ? site_.tmp / "perfgate-output" : "";
}

os::Launch Runner::main_launch() {
  Command command = main_command();
  command.fill(config::iterations_placeholder, fmt::format("{:.0f}", iterations_));
  if (const fs::path file = output_file(); !file.empty()) {
    remove_tree(file);  // An earlier run's results must never stand in for this one's.
    command.fill(config::output_placeholder, file.string());
  }
  os::Launch launch = launch_of(command);
  if (!benchmark_.input.empty()) launch.input = isolation_.redirect(benchmark_.input);
  if (benchmark_.format == "tau") {
    fs::create_directories(output_file());
    launch.environment["PROFILEDIR"] = output_file();
  }
  launch.environment["PERFGATE_PADDING"] = std::string(padding_, 'x');
  return launch;
}

std::optional<os::Launch> Runner::prepared_launch() {
  if (run_helper(benchmark_.prepare, "prepare")) return std::nullopt;
  return main_launch();
}

os::Launch Runner::launch_for_a_tool() {
  pad_environment(0);
  auto launch = prepared_launch();
  if (!launch) throw Error("its 'prepare' failed", "make 'prepare' succeed every time");
  return std::move(*launch);
}

Run Runner::run(bool watch_files) {
  if (auto fault = run_helper(benchmark_.prepare, "prepare")) return {.fault = std::move(fault)};

  FigureReader reader(
      benchmark_, side_,
      {narrowing_.format, output_file(), isolation_.redirect(benchmark_.steps.file), iterations_});
  os::Launch launch = main_launch();
  launch.watch_files = watch_files && !benchmark_.allocation;
  launch.turns.core = core_;
  RankReports ranks(benchmark_);
  launch.on_output = [&](os::Stream stream, std::string_view chunk) {
    if (stream == os::Stream::output) return reader.feed(stream, chunk);
    reader.feed(stream, ranks.filter(chunk));
  };
  const auto named =
      watch_files && benchmark_.allocation ? std::optional(files_named_by(launch)) : std::nullopt;
  spread_over_ranks(benchmark_, launch);
  os::Finished finished = os::run(launch);
  ranks.settle(finished);
  if (named) finished.file_use = named;
  if (named && ranks.lacked_pmi() && uses_mpi(*named)) {
    return {.fault = Fault{
                FaultKind::unmeasurable, Side::head,
                fmt::format(
                    "{} uses MPI, but srun offered it no PMI, so each rank would run alone\n"
                    "fix: under [slurm], set srun_args = [\"--mpi=pmi2\"], or another kind from "
                    "'srun --mpi=list'; or call mpirun in the command",
                    quote(benchmark_.name))}};
  }

  Run run{.usage = finished.usage, .file_use = finished.file_use};
  if (run.file_use) {
    std::erase_if(run.file_use->files, [&](const auto& file) {
      return git::is_metadata(path_within(file.first, site_.tree).value_or(""));
    });
  }
  if (run.file_use && fs::is_regular_file(launch.input)) {
    run.file_use->files.emplace(fs::canonical(launch.input), os::Use::read);
  }
  if (finished.failure) {
    run.fault = fault_of(quote(benchmark_.title()), finished);
    if (ranks.were_lost()) {
      run.fault = {FaultKind::run_failed, Side::head,
                   fmt::format("Slurm did not run {} to its end: srun {}{}\nfix: check 'srun_args' "
                               "under [slurm]; if the step was cancelled, run the gate again",
                               quote(benchmark_.title()), *finished.failure,
                               finished.last_lines(lines_shown))};
    }
    return run;
  }
  if (finished.left_processes && benchmark_.timed) {
    add_once(warnings_, fmt::format("{} left processes running. They were stopped, and their work "
                                    "is not in its time: have the command wait for them.",
                                    quote(benchmark_.name)));
  }
  try {
    run.figures = reader.finish(finished);
    if (auto warning = warn_of_figures_by_rank(benchmark_, run.figures.readings))
      add_once(warnings_, *warning);
    if (narrowing_.claim) keep_own_case(run.figures.results);
  } catch (const Error& error) {
    run.fault = {
        FaultKind::unreadable, side_,
        fmt::format("{} gave no results on {}: {}{}\nfix: {}", quote(benchmark_.title()),
                    name_of(side_), error.what(), finished.last_lines(lines_shown), error.fix())};
  }
  return run;
}

void Runner::keep_own_case(formats::Results& results) const {
  const auto keep = [&](auto& all) {
    std::remove_reference_t<decltype(all)> own;
    for (auto& each : all) {
      if (narrowing_.claim(each.identity)) own.push_back(std::move(each));
    }
    all = std::move(own);
  };
  keep(results.readings);
  keep(results.absences);
  if (results.readings.empty() && results.absences.empty()) {
    throw Error("the harness ran something else",
                "give it a plainer name, or use 'format' in place of 'harness'");
  }
}

Answer Runner::ask(const Arguments& arguments) {
  if (const auto fault = run_helper(benchmark_.prepare, "prepare")) {
    return {.failure = "was not run: " + std::string(first_line(fault->message))};
  }
  Spool output;
  Spool errors;
  os::Launch launch = launch_of(benchmark_.command.followed_by(arguments));
  if (!benchmark_.input.empty()) launch.input = isolation_.redirect(benchmark_.input);
  launch.on_output = [&](os::Stream stream, std::string_view chunk) {
    (stream == os::Stream::output ? output : errors).add(chunk);
  };
  const os::Finished finished = os::run(launch);
  return {!finished.failure, output.take(), errors.take(),
          finished.failure.value_or("") + finished.last_lines(lines_shown),
          finished.usage.wall_seconds};
}

void Runner::import_first_from(const fs::path& folder) {
  isolation_.search_first("PYTHONPATH", (site_.tree / folder).lexically_normal());
}

workspace::Period set_up_both(Sides<Runner>& runners, std::array<Side, 2> order,
                              Sides<std::optional<Fault>>& faults,
                              const workspace::Workspace& workspace) {
  const fs::path& clock_folder = workspace.tree(Side::head).site.entry;
  const std::int64_t start = workspace::file_system_time(clock_folder);
  for (const Side side : order) {
    if (!faults[side] && !faults.head) faults[side] = runners[side].set_up();
  }
  return {start, workspace::file_system_time(clock_folder)};
}

}  // namespace perfgate::measure
