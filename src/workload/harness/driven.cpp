#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "config/table.hpp"
#include "formats/formats.hpp"
#include "workload/harness/harness.hpp"
#include "workload/harness/vouching.hpp"
#include "workload/program/program_workload.hpp"
#include "workload/readings/renames.hpp"

namespace perfgate::workload {
namespace {

// What the cases of one `harness` benchmark share.
struct HarnessProgram {
  const Harness* harness = nullptr;
  Sides<Listing> listings;
  Faults faults;               // A side could not be built, set up or listed.
  double startup_seconds = 0;  // Of its quickest launch.
  Remarks remarks;
};

struct PairedCase {
  Sides<std::string> names;       // Empty for a side that lacks the case.
  std::vector<Subject> subjects;  // The main metric of each benchmark that it reports.
};

std::optional<Fault> list_side(const Task& task, Side side, Runner& runner,
                               HarnessProgram& program) {
  const Ask ask = [&](const Arguments& arguments) {
    Answer answer = runner.ask(arguments);
    if (program.startup_seconds == 0 || answer.seconds < program.startup_seconds)
      program.startup_seconds = answer.seconds;
    return answer;
  };
  try {
    if (program.harness == nullptr) program.harness = &recognise_harness(ask);
    program.listings[side] = program.harness->list(ask, task.program.command);
    if (side == Side::head && program.listings.head.cases.empty())
      throw Error("it has none", "check that it is the right program, and any filter in 'command'");
    return std::nullopt;
  } catch (const Error& error) {
    return Fault{FaultKind::run_failed, side,
                 error.problem().after(
                     fmt::format("on {}, the benchmarks of {} could not be listed: ", name_of(side),
                                 quote(task.benchmark.name)))};
  }
}

// What a failure hid on one side must run there and fail, and not pass as added or removed.
void add_hidden_cases(Listing& listing, const Listing& other) {
  if (listing.broken.empty()) return;
  std::set<std::string> known;
  for (const Case& each : listing.cases) known.insert(each.name);
  for (const Case& each : other.cases) {
    const auto hides_it = [&](const std::string& name) {
      return each.name == name || each.name.starts_with(name + "/");
    };
    if (!known.contains(each.name) && std::ranges::any_of(listing.broken, hides_it)) {
      listing.cases.push_back(each);
    }
  }
}

std::vector<Subject> subjects_of(const Case& listed, const config::Benchmark& benchmark,
                                 const Harness& harness) {
  std::vector<Subject> subjects;
  subjects.reserve(listed.benchmarks.size());
  for (const std::string& name : listed.benchmarks) {
    subjects.push_back({benchmark.name + "/" + name, benchmark.name,
                        make_metric(harness.main_metric, "s"), Origin::launches, "",
                        benchmark.lineage.table});
  }
  return subjects;
}

// Runs the benchmark's `setup`, and has each side's program list what it can run. With no
// `harness`, the program is asked.
HarnessProgram list_cases(const Task& task, const Harness* harness) {
  const workspace::Workspace& workspace = task.context.workspace_of(task.benchmark);
  Sides<Runner> runners{{task, Side::base, task.benchmark.name},
                        {task, Side::head, task.benchmark.name}};
  HarnessProgram program{.harness = harness, .faults = {workspace.tree(Side::base).fault}};
  Faults& faults = program.faults;
  set_up(task, runners, {Side::head, Side::base}, faults);
  for (const Side side : {Side::head, Side::base}) {
    if ((side == Side::head || workspace.has_base) && !faults[side] && !faults.head)
      faults[side] = list_side(task, side, runners[side], program);
    program.remarks.add(runners[side].remarks());
  }
  for (const Side side : both_sides)
    add_hidden_cases(program.listings[side], program.listings[other(side)]);
  return program;
}

// Head's in their order, then those that only base has.
std::vector<PairedCase> pair_cases(const HarnessProgram& program,
                                   const config::Benchmark& benchmark) {
  Sides<std::set<Identity>> names;
  for (const Side side : both_sides) {
    for (const Case& each : program.listings[side].cases) names[side].insert({each.name});
  }
  const auto renamed = renames_between(names, benchmark.renames);
  std::map<std::string, const Case*> unpaired;  // Base's, by the name that head would have.
  for (const Case& each : program.listings.base.cases) {
    const auto found = renamed.find({each.name});
    unpaired[found == renamed.end() ? each.name : found->second.name] = &each;
  }

  std::vector<PairedCase> cases;
  for (const Case& each : program.listings.head.cases) {
    const auto partner = unpaired.extract(each.name);
    cases.push_back({{partner ? partner.mapped()->name : "", each.name},
                     subjects_of(each, benchmark, *program.harness)});
  }
  for (const auto& [name, each] : unpaired) {
    cases.push_back({{name, ""}, subjects_of(*each, benchmark, *program.harness)});
  }
  return cases;
}

// Has both sides run one case of a harness, at one length.
class CaseWorkload final : public ProgramWorkload {
 public:
  CaseWorkload(const Task& task, const Measured& heading,
               std::shared_ptr<const HarnessProgram> program, std::shared_ptr<Vouching> vouching,
               Sides<std::string> names)
      : ProgramWorkload(task, heading),
        program_(std::move(program)),
        vouching_(std::move(vouching)),
        names_(std::move(names)) {
    if (names_.base == names_.head) vouching_->add(names_.head);
    outline_.is_on.base = !names_.base.empty();
    outline_.faults = program_->faults;
    outline_.is_one_case = outline_.is_brief = true;
    if (program_->harness->timed_part != nullptr) watching_ = os::Watching::files_and_company;
    if (outline_.is_on.base && names_.base != names_.head)
      findings_.notes.push_back("Base calls it " + quote(names_.base) + ".");
  }

  Run read(Side side, os::Finished finished) override {
    Run run = ProgramWorkload::read(side, std::move(finished));
    if (const auto timed_part = program_->harness->timed_part)
      run.figures.timed_part = timed_part(run.figures.results.readings);
    return run;
  }

  std::optional<Figures> known_as_unaffected() override {
    const formats::Results* const results = vouching_->results_for(names_.head);
    if (results == nullptr) return std::nullopt;
    const auto claim = [&](Identity& result) {
      return program_->harness->claim(result, names_.head, names_.head);
    };
    Figures figures;
    for (Reading reading : results->readings) {
      if (claim(reading.identity)) figures.results.readings.push_back(std::move(reading));
    }
    for (formats::Absence absence : results->absences) {
      if (claim(absence.identity)) return std::nullopt;
    }
    return figures.results.readings.empty() ? std::nullopt : std::optional(figures);
  }

  bool proves_unaffected() override {
    if (!ProgramWorkload::proves_unaffected()) return false;
    vouching_->offer([this](const std::vector<std::string>& names) {
      const Harness& harness = *program_->harness;
      runners_.head.narrow({harness.arguments(names, {length_.seconds}, program_->listings.head,
                                              task_.program.command),
                            harness.name});
      auto figures = run_if_unaffected();
      aim(length_);
      return figures;
    });
    return true;
  }

  Recording profile(const Conduct& conduct) override {
    // The harness's own start-up should be a small part of the profile.
    constexpr double sample_seconds = 0.25;
    settle_length(std::max(sample_seconds, task_.program.min_sample_time.value_or(0)));
    Recording recording = ProgramWorkload::profile(conduct);
    recording.fixes_its_work = can_fix_iterations();
    return recording;
  }

 private:
  void calibrate() override {
    // A program that is slow to start may as well measure for as long.
    constexpr double longest_own_choice = 0.5;
    const double usual =
        std::clamp(program_->startup_seconds, program_->harness->sample_seconds.value_or(0),
                   longest_own_choice);
    if (const std::string note = settle_length(task_.program.min_sample_time.value_or(usual));
        !note.empty())
      findings_.remarks.notices.push_back(task_.benchmark.name + ": " + note);
  }

  // Takes a launch of each side, if need be, and returns a note on the length. A side that fails is
  // left for its first real run to report.
  std::string settle_length(double seconds) {
    aim({seconds});
    if (!program_->harness->sample_seconds) return "";
    if (!can_fix_iterations()) {
      return "Each benchmark ran alone. This version of the harness cannot be given a number of "
             "iterations, and chose its own.";
    }
    // The slower side sets the count, so that no regression can make a launch endless.
    std::optional<double> iterations;
    for (const Side side : both_sides) {
      if (!outline_.is_on[side]) continue;
      const Run trial = run(side);
      if (trial.fault || trial.figures.results.iterations < 1) continue;
      iterations = std::min(trial.figures.results.iterations, iterations.value_or(1e15));
    }
    if (!iterations) return "";
    aim({seconds, static_cast<std::uint64_t>(*iterations)});
    return "Each benchmark ran alone, with the same number of iterations on both sides.";
  }

  void aim(Length length) {
    length_ = length;
    const Harness& harness = *program_->harness;
    for (const Side side : both_sides) {
      if (!outline_.is_on[side]) continue;
      const auto claim = [this, side](Identity& result) {
        return program_->harness->claim(result, names_[side], names_.head);
      };
      runners_[side].narrow({harness.arguments({names_[side]}, length, program_->listings[side],
                                               task_.program.command),
                             harness.name, claim, program_->listings[side].seed_option});
    }
  }

  [[nodiscard]] bool can_fix_iterations() const {
    return std::ranges::all_of(both_sides, [&](Side side) {
      return !outline_.is_on[side] || program_->listings[side].can_fix_iterations;
    });
  }

  std::shared_ptr<const HarnessProgram> program_;
  std::shared_ptr<Vouching> vouching_;
  Sides<std::string> names_;
  Length length_;
};

// A benchmark program whose cases perfgate runs one at a time.
class DrivenKind final : public ProgramKind {
 public:
  const Harness* harness = nullptr;  // Null to ask the program.

  std::unique_ptr<Workload> start(const config::Benchmark& /*benchmark*/, Context& /*context*/,
                                  Measured& /*measured*/) const override {
    return nullptr;
  }

  // `whole` keeps what concerns no one case, and the benchmarks that only base has.
  std::vector<std::unique_ptr<Workload>> list(const config::Benchmark& benchmark, Context& context,
                                              Measured& whole) const override {
    const Task task{benchmark, program, output, context};
    context.progress.status(printable_line(benchmark.name) + ": listing its benchmarks",
                            std::nullopt);
    const auto listed = std::make_shared<const HarnessProgram>(list_cases(task, harness));
    whole.is_listed = true;
    Measured heading = whole;
    whole.fault = listed->faults.head;
    whole.remarks.add(listed->remarks);
    for (const auto& note : listed->listings.head.notes)
      whole.remarks.notices.push_back(benchmark.name + ": " + note);

    std::vector<std::unique_ptr<Workload>> workloads;
    if (whole.fault) return workloads;
    const auto vouching = std::make_shared<Vouching>();
    const auto is_picked = [&](const Subject& subject) { return context.selection.picks(subject); };
    for (const auto& [names, cases] : pair_cases(*listed, benchmark)) {
      if (std::ranges::none_of(cases, is_picked)) continue;
      if (names.head.empty()) {
        for (const Subject& subject : cases)
          whole.series.push_back(
              {.subject = subject, .notes = {"Base's program has it, and head's does not."}});
        continue;
      }
      heading.main = cases.front();
      workloads.push_back(std::make_unique<CaseWorkload>(task, heading, listed, vouching, names));
    }
    return workloads;
  }
};

// `harness` is the kind of program that `command` names, or with no command, the program itself.
config::AnyKind read_harness(const config::Table& table, config::Benchmark& /*benchmark*/) {
  const config::Value harness = table.require("harness", "");
  std::vector<std::string> names = harness_names();
  names.emplace_back("auto");
  DrivenKind kind;
  kind.harness = harness_named(harness.text());
  kind.output.format = formats::any_format;
  Program& program = kind.program = Program::read(table);
  if (std::ranges::count(names, harness.text()) > 0) {
    program.command =
        table.require("command", R"(add the program's path, as command = "build/bench")").command();
  } else if (table.find("command")) {
    harness.fail("'harness' cannot be " + quote(harness.text()), suggest(harness.text(), names));
  } else {
    program.command = {{harness.text()}};
  }
  // Nobody means a benchmark program on PATH, which both sides would share.
  std::string& first = program.command.words.front();
  if (program.command.words.size() == 1 && first.find_first_of("/ \t$'\"") == std::string::npos)
    first = "./" + first;
  if (program.command.mentions(output_placeholder) || program.has_iterations()) {
    harness.fail("with 'harness', perfgate chooses where the results go, and the iterations",
                 "leave {output} and {iterations} out of the command");
  }
  return kind;
}

}  // namespace

config::KindReader harness_reader() {
  return {"harness", Program::keys_and({"command"}), read_harness};
}

}  // namespace perfgate::workload
