#include <algorithm>

#include "config/table.hpp"
#include "formats/formats.hpp"
#include "workload/harness/cases.hpp"
#include "workload/program/program_workload.hpp"

namespace perfgate::workload {
namespace {

// Has both sides run one case of a harness, at one length.
class CaseWorkload final : public ProgramWorkload {
 public:
  CaseWorkload(const Task& task, const Measured& heading,
               std::shared_ptr<const HarnessProgram> program, Sides<std::string> names)
      : ProgramWorkload(task, heading), program_(std::move(program)), names_(std::move(names)) {
    outline_.is_on.base = !names_.base.empty();
    outline_.faults = program_->faults;
    outline_.is_one_case = outline_.is_brief = true;
    if (outline_.is_on.base && names_.base != names_.head)
      findings_.notes.push_back("Base calls it " + quote(names_.base) + ".");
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
    const Harness& harness = *program_->harness;
    for (const Side side : both_sides) {
      if (!outline_.is_on[side]) continue;
      const auto claim = [this, side](Identity& result) {
        return program_->harness->claim(result, names_[side], names_.head);
      };
      runners_[side].narrow(
          {harness.arguments(names_[side], length, program_->listings[side], task_.program.command),
           harness.name, claim});
    }
  }

  [[nodiscard]] bool can_fix_iterations() const {
    return std::all_of(both_sides.begin(), both_sides.end(), [&](Side side) {
      return !outline_.is_on[side] || program_->listings[side].can_fix_iterations;
    });
  }

  std::shared_ptr<const HarnessProgram> program_;
  Sides<std::string> names_;
};

// A benchmark program whose cases perfgate runs one at a time.
class DrivenKind final : public Kind {
 public:
  DrivenKind(Program program, const Harness* harness)
      : program_(std::move(program)), harness_(harness) {}

  [[nodiscard]] std::vector<Subject> subjects() const override { return {}; }
  [[nodiscard]] bool is_open() const override { return true; }
  [[nodiscard]] std::string text() const override { return program_.command.text(); }
  void fill(const config::Filling& filling) override { program_.fill(filling); }
  void take(const config::Overrides& overrides) override { program_.take(overrides); }

  std::unique_ptr<Workload> start(const config::Benchmark& /*benchmark*/, Context& /*context*/,
                                  Measured& /*measured*/) const override {
    return nullptr;
  }

  // `whole` keeps what concerns no one case, and the benchmarks that only base has.
  std::vector<std::unique_ptr<Workload>> list(const config::Benchmark& benchmark, Context& context,
                                              Measured& whole) const override {
    static const Output output{.format = std::string(formats::any_format)};
    const Task task{benchmark, program_, output, context};
    context.progress.status(printable_line(benchmark.name) + ": listing its benchmarks",
                            std::nullopt);
    const auto program = std::make_shared<const HarnessProgram>(list_cases(task, harness_));
    whole.is_listed = true;
    Measured heading = whole;
    whole.fault = program->faults.head;
    whole.remarks.warnings = program->warnings;
    for (const auto& note : program->listings.head.notes)
      whole.remarks.notices.push_back(benchmark.name + ": " + note);

    std::vector<std::unique_ptr<Workload>> workloads;
    if (whole.fault) return workloads;
    const auto is_picked = [&](const Subject& subject) { return context.selection.picks(subject); };
    for (const auto& [names, cases] : pair_cases(*program, benchmark)) {
      if (std::none_of(cases.begin(), cases.end(), is_picked)) continue;
      if (names.head.empty()) {
        for (const Subject& subject : cases)
          whole.series.push_back(
              {.subject = subject, .notes = {"Base's program has it, and head's does not."}});
        continue;
      }
      heading.main = cases.front();
      workloads.push_back(std::make_unique<CaseWorkload>(task, heading, program, names));
    }
    return workloads;
  }

 private:
  Program program_;
  const Harness* harness_;  // Null to ask the program.
};

// `harness` is the kind of program that `command` names, or with no command, the program itself.
config::AnyKind read_harness(const config::Table& table, config::Benchmark& /*benchmark*/) {
  const config::Value harness = table.require("harness", "");
  std::vector<std::string> names = harness_names();
  names.emplace_back("auto");
  Program program = Program::read(table);
  if (std::count(names.begin(), names.end(), harness.text()) > 0) {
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
  return DrivenKind(std::move(program), harness_named(harness.text()));
}

}  // namespace

config::KindReader harness_reader() {
  return {"harness", Program::keys_and({"command"}), read_harness};
}

}  // namespace perfgate::workload
