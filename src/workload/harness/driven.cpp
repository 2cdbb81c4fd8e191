#include <algorithm>

#include "config/table.hpp"
#include "formats/formats.hpp"
#include "workload/harness/cargo_targets.hpp"
#include "workload/harness/case_workload.hpp"
#include "workload/harness/go_packages.hpp"
#include "workload/program/program_workload.hpp"

namespace perfgate::workload {
namespace {

using Workloads = std::vector<std::unique_ptr<Workload>>;

// They are dealt out in order of name, as a program may list them in any.
void keep_this_shards(std::vector<PairedCase>& cases, policy::Deal& deal) {
  std::map<std::string, std::vector<std::string>> lots;
  for (const PairedCase& each : cases) {
    for (const Subject& subject : each.subjects) lots[each.names.head].push_back(subject.benchmark);
  }
  std::map<std::string, bool> is_ours;
  for (const auto& [name, lot] : lots)
    is_ours[name] = name.empty() ? deal.takes_the_unmeasured(lot) : deal.takes(lot);
  std::erase_if(cases, [&](const PairedCase& each) { return !is_ours[each.names.head]; });
}

// `whole` gets what concerns no one case, and the benchmarks that only base has.
void add_cases_of(const std::shared_ptr<const HarnessProgram>& listed, const Task& task,
                  Measured& whole, Workloads& workloads) {
  whole.remarks.add(listed->remarks);
  for (const auto& note : listed->listings.head.notes)
    whole.remarks.notices.push_back(task.benchmark.name + ": " + note);
  if (const auto& fault = listed->faults.head) {
    if (listed->prefix.empty()) {
      whole.fault = fault;
    } else {
      Subject subject = whole.main;
      subject.benchmark += "/" + listed->prefix.substr(0, listed->prefix.size() - 1);
      whole.series.push_back({.subject = subject, .fault = fault});
    }
    return;
  }

  const auto is_picked = [&](const Subject& each) { return task.context.selection.picks(each); };
  std::vector<PairedCase> cases = pair_cases(*listed, task);
  std::erase_if(cases,
                [&](const auto& each) { return std::ranges::none_of(each.subjects, is_picked); });
  if (task.context.deal != nullptr && !task.benchmark.lineage.is_in_corpus)
    keep_this_shards(cases, *task.context.deal);
  // `prepare` is about the launch of one case.
  auto seatings =
      task.program.prepare.empty() ? group_cases(cases) : std::map<std::string, Seating>();
  const auto vouching = std::make_shared<Vouching>();
  Measured heading = heading_of(task.benchmark);
  heading.is_listed = true;
  for (const auto& [names, subjects, seconds, file] : cases) {
    if (names.head.empty()) {
      for (const Subject& subject : subjects)
        whole.series.push_back({.subject = subject,
                                .is_picked = is_picked(subject),
                                .notes = {"Base's program has it, and head's does not."}});
      continue;
    }
    heading.main = subjects.front();
    workloads.push_back(make_case({task.benchmark, listed->program, task.output, task.context},
                                  heading, {listed, vouching, seatings[names.head]}, names));
  }
}

// Benchmark programs whose cases perfgate runs one at a time.
class DrivenKind final : public ProgramKind {
 public:
  const Harness* harness = nullptr;   // Null to ask the program.
  std::vector<std::string> packages;  // Of Go. If there are any, `program` has no command.

  [[nodiscard]] bool is_listed() const override { return true; }
  [[nodiscard]] std::vector<config::SourceSign> source_signs() const override {
    if (harness != nullptr) return {harness->sources};
    std::vector<config::SourceSign> signs;
    for (const std::string& name : harness_names()) signs.push_back(harness_named(name)->sources);
    return signs;
  }
  [[nodiscard]] std::string text() const override {
    return packages.empty() ? program.command.text() : "go test " + Command{packages}.text();
  }

  std::unique_ptr<Workload> start(const config::Benchmark& /*benchmark*/, Context& /*context*/,
                                  Measured& /*measured*/) const override {
    return nullptr;
  }

  Workloads list(const config::Benchmark& benchmark, Context& context,
                 Measured& whole) const override {
    const Task task{benchmark, program, output, context};
    context.progress.status(printable_line(benchmark.name) + ": listing its benchmarks",
                            std::nullopt);
    whole.is_listed = true;
    Workloads workloads;
    bool has_some = false;
    for (HarnessProgram& listed : programs_of(task)) {
      list_cases(task, listed);
      has_some = has_some || !listed.listings.head.cases.empty() || listed.has_unlisted_cases ||
                 listed.faults.head;
      add_cases_of(std::make_shared<const HarnessProgram>(std::move(listed)), task, whole,
                   workloads);
    }
    if (!has_some) {
      whole.fault = listing_fault(
          benchmark.name, Side::head,
          {"it has none", packages.empty()
                              ? "check that it is the right program, and any filter in 'command'"
                              : "check 'packages', 'cwd', and any build tags that they need"});
    }
    return workloads;
  }

 private:
  [[nodiscard]] std::vector<HarnessProgram> programs_of(const Task& task) const {
    if (!packages.empty()) return build_go_packages(task, packages);
    if (is_cargo_bench(program.command)) return build_cargo_targets(task);
    return {HarnessProgram{harness, program}};
  }
};

void read_packages(const config::Table& table, const config::Value& packages, DrivenKind& kind) {
  if (kind.harness != harness_named("go"))
    packages.fail(R"('packages' needs harness = "go")", "remove it");
  if (table.find("command"))
    packages.fail("with 'packages', perfgate builds the programs itself", "remove 'command'");
  kind.packages = packages.texts();
  const auto is_an_option = [](const std::string& each) { return each.starts_with('-'); };
  packages.expect(!kind.packages.empty() && std::ranges::none_of(kind.packages, is_an_option),
                  "a pattern of packages, or a list of them", R"("./...")");
}

// `harness` is the kind of program that `command` names, or with no command, the program itself.
config::AnyKind read_harness(const config::Table& table, config::Benchmark& /*benchmark*/) {
  const config::Value harness = table.require("harness", "");
  std::vector<std::string> names = harness_names();
  names.emplace_back("auto");
  DrivenKind kind;
  kind.harness = harness_named(harness.text());
  kind.output.format = formats::any_format;
  Program& program = kind.program = Program::read(table);
  if (const auto packages = table.find("packages")) {
    read_packages(table, *packages, kind);
    return kind;
  }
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
  if (is_cargo_bench(program.command) && !is_plain_cargo_bench(program.command)) {
    harness.fail("with 'harness', perfgate runs cargo's programs itself, with options of its own",
                 "start the command with cargo and end it before '--'; use 'cwd', 'setup' and "
                 "'exclude' for the rest");
  }
  return kind;
}

}  // namespace

config::KindReader harness_reader() {
  return {"harness", Program::keys_and({"command", "packages"}), read_harness};
}

}  // namespace perfgate::workload
