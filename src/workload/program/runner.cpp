#include "workload/program/runner.hpp"

#include <fmt/format.h>

#include "formats/formats.hpp"
#include "git/export/metadata.hpp"
#include "os/port.hpp"
#include "util/embedded.hpp"
#include "util/secrets.hpp"

namespace perfgate::workload {
namespace {

constexpr std::size_t lines_shown = 10;

std::string fix_for(const os::Finished& finished, const workspace::Site& site) {
  if (finished.service && !finished.service->fix.empty()) return finished.service->fix;
  if (!site.has_a_tree())
    return finished.timed_out ? "raise --timeout, or find why it hangs"
                              : "make the command succeed";
  if (finished.timed_out) return "raise the benchmark's 'timeout', or find why it hangs";
  return fmt::format(
      "make the command succeed in {}; it has no ignored files, so build programs under [build], "
      "and read untracked data from $PERFGATE_SOURCE",
      shell_quote(site.folder.string()));
}

}  // namespace

Runner::Runner(const Task& task, Side side, std::string title)
    : task_(task),
      side_(side),
      title_(task.program.base_command.empty() ? std::move(title)
                                               : task.program.command_on(side).text()),
      site_(task.context.workspace_of(task.benchmark).tree(side).site),
      isolation_(task.context.workspace_of(task.benchmark).isolation(side, task.program.env)),
      narrowing_{.format = task.output.format} {}

os::Launch Runner::launch_of(Command command) {
  if (!port_.empty()) command.fill(port_placeholder, port_);
  os::Launch launch{.arguments = isolation_.redirect(std::move(command)).arguments(),
                    .directory = isolation_.redirect(task_.program.cwd),
                    .environment = isolation_.environment(),
                    .timeout = task_.program.timeout,
                    .on_tick = [&progress = task_.context.progress] { progress.tick(); }};
  launch.environment["PWD"] = launch.directory;
  for (const auto& [name, value] : port_.empty() ? Environment() : task_.program.env)
    launch.environment[name] = replace_all(launch.environment[name], port_placeholder, port_);
  return launch;
}

os::Launch Runner::launch_with_input(Command command) {
  command.fill(plugins_placeholder, plugins_folder().string());
  os::Launch launch = launch_of(std::move(command));
  for (const auto& [name, value] : variables_) launch.environment[name] = value;
  if (!scratch_variable_.empty())
    remove_tree(launch.environment[scratch_variable_] = site_.tmp / "perfgate-scratch");
  if (!task_.program.inner_folder.empty()) {
    launch.directory = fs::weakly_canonical(launch.directory / task_.program.inner_folder);
    launch.environment["PWD"] = launch.directory;
  }
  if (side_ == Side::base && task_.context.workspace_of(task_.benchmark).base_may_hang)
    launch.timeout =
        std::min(launch.timeout, 2 + 5 * task_.context.longest_of_head[task_.benchmark.name]);
  launch.good_statuses = task_.program.good_statuses;
  if (!task_.program.input.empty()) launch.input = isolation_.redirect(task_.program.input);
  return launch;
}

Fault Runner::fault_of(const std::string& subject, const os::Finished& finished) const {
  return {finished.timed_out ? FaultKind::timeout : FaultKind::run_failed,
          side_,
          {fmt::format("on {}, {} {}", name_of(side_), subject, finished.failure.value_or("")),
           fix_for(finished, site_), finished.last_lines(lines_shown)}};
}

std::optional<Fault> Runner::run_helper(const Command& command, const std::string& key) {
  if (command.empty()) return std::nullopt;
  const std::string subject = fmt::format("the '{}' of {}", key, quote(task_.benchmark.name));
  const os::Finished finished = host().run(launch_of(command));
  if (finished.failure) return fault_of(subject, finished);
  if (finished.left_processes) {
    remarks_.warn(
        {WarningKind::left_processes,
         fmt::format("perfgate stops the processes that {} left running, as both sides "
                     "could end up using one server. Start a server under [benchmark.service].",
                     subject)});
  }
  return std::nullopt;
}

Command Runner::main_command() const {
  std::vector<std::string> arguments = narrowing_.arguments;
  if (!narrowing_.seed_option.empty() && !randomisation_.seed.empty())
    arguments.insert(arguments.end(), {narrowing_.seed_option, randomisation_.seed});
  // The launcher can then tell a harness's own waits from those for a core.
  const Command& command = task_.program.command_on(side_);
  return (arguments.empty() ? command : command.in_place_of_its_shell()).followed_by(arguments);
}

fs::path Runner::output_file(std::size_t lane) const {
  const bool has_one = main_command().mentions(output_placeholder) ||
                       formats::habits_of(task_.output.format).folder_variable != nullptr;
  return has_one ? site_.tmp / ("perfgate-output" + (lane > 0 ? std::to_string(lane) : "")) : "";
}

os::Launch Runner::bare_launch(std::size_t lane) {
  Command command = main_command();
  command.fill(iterations_placeholder, fmt::format("{:.0f}", iterations_));
  const fs::path file = output_file(lane);
  if (!file.empty()) {
    remove_tree(file);  // An earlier run's results must never stand in for this one's.
    command.fill(output_placeholder, file.string());
  }
  os::Launch launch = launch_with_input(command);
  if (const char* const variable = formats::habits_of(task_.output.format).folder_variable) {
    fs::create_directories(file);
    launch.environment[variable] = file;
  }
  return randomised(std::move(launch));
}

os::Launch Runner::randomised(os::Launch launch) const {
  launch.environment["PERFGATE_PADDING"] = std::string(randomisation_.padding, 'x');
  for (const char* const variable : {"PERFGATE_SEED", "PYTHONHASHSEED", "PERL_HASH_SEED"}) {
    if (!randomisation_.seed.empty()) launch.environment.try_emplace(variable, randomisation_.seed);
  }
  return launch;
}

os::Launch Runner::main_launch(std::size_t lane) {
  const std::optional<Service>& service = task_.program.service;
  if (!service) return bare_launch(lane);
  const int port = os::free_port();
  port_ = std::to_string(port);
  os::Launch launch = bare_launch(lane);
  // In another lane, a warm-up's results cannot be taken for the launch's.
  launch.service = std::make_shared<os::Service>(
      os::Service{randomised(launch_of(service->command)), port,
                  service->ready.empty() ? std::nullopt : std::optional(launch_of(service->ready)),
                  service->timeout, std::vector(service->warm_ups, bare_launch(lane + 1))});
  port_.clear();
  return launch;
}

os::Launch Runner::launch_for_a_tool() {
  vary({});
  if (prepare()) throw Error("its 'prepare' failed", "make 'prepare' succeed every time");
  return main_launch(0);
}

os::Launch Runner::launch(std::size_t lane) {
  const auto& reader = readers_[lane] = std::make_unique<FigureReader>(
      task_.benchmark.name, task_.output, side_,
      FigureSource{
          narrowing_.format, output_file(lane), main_command().mentions(output_placeholder),
          isolation_.redirect(task_.output.steps.file), iterations_, task_.program.good_statuses});
  os::Launch next = main_launch(lane);
  if (reader->keeps_what_is_printed()) next.most_output = max_input_bytes;
  if (task_.benchmark.allocation)
    ranks_ = std::make_unique<Ranks>(task_.benchmark, task_.context.rank_launcher, next);
  next.on_output = [this, &reader](os::Stream stream, std::string_view chunk) {
    if (stream == os::Stream::output || !ranks_) return reader->feed(stream, chunk);
    reader->feed(stream, ranks_->filter(chunk));
  };
  return next;
}

void Runner::note_length(const os::Finished& finished) const {
  double& longest = task_.context.longest_of_head[task_.benchmark.name];
  if (side_ == Side::head) longest = std::max(longest, finished.usage.wall_seconds);
}

Run Runner::read(std::size_t lane, os::Finished finished) {
  note_length(finished);
  const std::unique_ptr<FigureReader> reader = std::move(readers_.at(lane));
  const auto clusters_fault = ranks_ ? ranks_->settle(finished) : std::nullopt;
  Run run{clusters_fault,
          {},
          finished.usage,
          ranks_ ? ranks_->named_files() : finished.file_use,
          finished.crashed};
  if (finished.service && run.file_use) {
    finished.service->file_use ? run.file_use->add(*finished.service->file_use)
                               : run.file_use.reset();
  }
  if (run.file_use) {
    std::erase_if(run.file_use->files, [&](const auto& file) {
      return git::is_metadata(path_within(file.first, site_.tree).value_or(""));
    });
    if (const fs::path input = isolation_.redirect(task_.program.input); fs::is_regular_file(input))
      run.file_use->files.emplace(fs::canonical(input), os::Use::read);
  }
  // The reader says which limit it has met.
  if (!run.fault && finished.failure && !finished.printed_too_much)
    run.fault = fault_of(title(), finished);
  if (!run.fault || (!narrowing_.arguments.empty() && !finished.timed_out))
    read_figures(*reader, finished, run);
  return run;
}

void Runner::read_figures(FigureReader& reader, const os::Finished& finished, Run& run) {
  const bool is_narrowed = !narrowing_.arguments.empty();
  if (finished.left_processes && task_.output.timed) {
    remarks_.warn({WarningKind::left_processes,
                   fmt::format("{} left processes running. perfgate stops them, and their work "
                               "is not in its time: have the command wait for them.",
                               quote(task_.benchmark.name))});
  }
  try {
    run.figures = reader.finish(finished);
    if (auto warning = ranks_ ? ranks_->warn_of_figures(run.figures.readings) : std::nullopt)
      remarks_.warn({WarningKind::rank_figures, *warning});
    // A driven harness has to give what it is asked for. Other launches' remarks would differ only
    // in their figures.
    if (!is_narrowed && !has_left_some_unread_) {
      has_left_some_unread_ = !run.figures.results.unread.empty();
      remarks_.add(run.figures.results.remarks());
    }
  } catch (const Error& error) {
    const auto* const none = dynamic_cast<const formats::NoResults*>(&error);
    if (run.fault ||
        (is_narrowed && none != nullptr && none->holds != formats::NoResults::Holds::look_alikes))
      return;
    Problem problem =
        masked_output(error.problem())
            .after(fmt::format("{} gave no results on {}: ", title(), name_of(side_)));
    problem.detail += finished.last_lines(lines_shown);
    run.fault = {FaultKind::unreadable, side_, std::move(problem)};
  }
}

Answer Runner::ask(const std::vector<std::string>& arguments) {
  if (const auto fault = prepare()) return {.failure = "was not run: " + fault->problem.cause};
  return answer_to(randomised(launch_with_input(task_.program.command.followed_by(arguments))));
}

Answer Runner::answer_to(os::Launch question) const {
  Spool output;
  Spool errors;
  question.most_output = max_input_bytes;
  question.on_output = [&](os::Stream stream, std::string_view chunk) {
    (stream == os::Stream::output ? output : errors).add(chunk);
  };
  const os::Finished finished = host().run(question);
  note_length(finished);
  return {!finished.failure, output.take(), errors.take(),
          finished.failure.value_or("") + finished.last_lines(lines_shown),
          finished.usage.wall_seconds};
}

void Runner::steer(const Steering& steering) {
  isolation_.search_first(steering.variable, (site_.tree / steering.folder).lexically_normal());
}

void add_faults(const Faults& more, Faults& faults) {
  for (const Side side : both_sides) {
    if (!faults[side]) faults[side] = more[side];
  }
}

void write_template(const std::string& name, const fs::path& place) {
  if (!fs::exists(place)) publish_file(place, embedded_files().at("templates/" + name));
}

std::string setup_key(const Task& task) {
  const auto& [benchmark, program, output, context] = task;
  if (program.setup.empty()) return "";
  // A `setup` that names {file} differs for each, and so runs for each.
  std::vector<std::string> key{heading_of(benchmark).entry_name(), program.setup.text(),
                               program.cwd};
  for (const auto& [name, value] : program.env) key.insert(key.end(), {name, value});
  return Command{key}.text();
}

workspace::SetupTimes set_up(const Task& task, Sides<Runner>& runners, Order order,
                             Faults& faults) {
  const auto& [benchmark, program, output, context] = task;
  if (program.setup.empty()) return {};
  const auto [place, is_first] = context.done.try_emplace(setup_key(task), Done{faults});
  Done& done = place->second;
  if (is_first) {
    const workspace::Workspace& workspace = context.workspace_of(benchmark);
    const fs::path& clock_folder = workspace.tree(Side::head).site.entry;
    auto& [both, last] = done.times;
    both.start = workspace::file_system_time(clock_folder);
    for (const Side side : order) {
      // What the first wrote may lie in the same tick of the clock.
      last.start = workspace::file_system_time(clock_folder) + 1;
      if ((side == Side::head || workspace.has_base) && !done.faults[side] && !done.faults.head)
        done.faults[side] = runners[side].set_up();
    }
    both.end = workspace::file_system_time(clock_folder);
    last.end = workspace.has_base ? both.end : 0;
  }
  add_faults(done.faults, faults);
  return done.times;
}

}  // namespace perfgate::workload
