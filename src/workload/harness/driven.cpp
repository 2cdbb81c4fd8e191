#include <algorithm>

#include "config/table.hpp"
#include "formats/formats.hpp"
#include "workload/harness/cargo_targets.hpp"
#include "workload/harness/go_packages.hpp"
#include "workload/harness/harness_workload.hpp"

namespace perfgate::workload {
namespace {

// Those that are picked and are this shard's. They are dealt out in order of name, as a program may
// run them in any.
std::vector<CaseId> cases_to_take(const std::vector<Found>& cases, const Task& task) {
  const Context& context = task.context;
  const auto lot_of = [](const Found& each) {
    return each.sides.head ? each.sides.head->shown : "";
  };
  std::vector<CaseId> ids;
  std::map<std::string, std::vector<std::string>> lots;
  for (CaseId id = 0; id < cases.size(); ++id) {
    const std::vector<Subject>& subjects = cases[id].subjects;
    if (std::ranges::none_of(subjects,
                             [&](const Subject& each) { return context.selection.picks(each); }))
      continue;
    ids.push_back(id);
    for (const Subject& subject : subjects) lots[lot_of(cases[id])].push_back(subject.benchmark);
  }
  if (context.deal == nullptr || task.benchmark.lineage.is_in_corpus) return ids;
  std::map<std::string, bool> is_ours;
  for (const auto& [name, lot] : lots)
    is_ours[name] =
        name.empty() ? context.deal->takes_the_unmeasured(lot) : context.deal->takes(lot);
  std::erase_if(ids, [&](CaseId id) { return !is_ours[lot_of(cases[id])]; });
  return ids;
}

// `whole` gets what concerns no one case, and the benchmarks that only base has. Returns whether
// head's program has any benchmark, or may have.
bool add_cases_of(HarnessProgram listed, const Task& task, Measured& whole,
                  std::vector<Item>& items) {
  const auto workload =
      std::make_shared<HarnessWorkload>(task, std::make_unique<HarnessProgram>(std::move(listed)));
  const std::vector<Found>& cases = workload->discover();
  const HarnessProgram& program = workload->program();
  whole.remarks.add(program.remarks);
  for (const auto& note : program.listings.head.notes)
    whole.remarks.notices.push_back(task.benchmark.name + ": " + note);
  if (const auto& fault = workload->faults().head) {
    whole.remarks.add(workload->findings().remarks);
    if (program.prefix.empty()) {
      whole.fault = fault;
    } else {
      whole.series.push_back({.subject = workload->case_at(0).heading.main, .fault = fault});
    }
    return true;
  }

  for (const CaseId id : cases_to_take(cases, task)) {
    if (cases[id].sides.head) {
      items.push_back({workload->case_at(id).heading, workload, id});
      continue;
    }
    for (const Subject& subject : cases[id].subjects)
      whole.series.push_back({.subject = subject,
                              .is_picked = task.context.selection.picks(subject),
                              .notes = {"Base's program has it, and head's does not."}});
  }
  return program.has_unlisted_cases ||
         std::ranges::any_of(cases, [](const Found& each) { return each.sides.head.has_value(); });
}

// Benchmark programs whose cases perfgate runs itself.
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

  std::vector<Item> list(const config::Benchmark& benchmark, Context& context,
                         Measured& whole) const override {
    const Task task{benchmark, program, output, context};
    context.progress.status(printable_line(benchmark.name) + ": listing its benchmarks",
                            std::nullopt);
    whole.is_listed = true;
    std::vector<Item> items;
    bool has_some = false;
    for (HarnessProgram& listed : programs_of(task))
      has_some = add_cases_of(std::move(listed), task, whole, items) || has_some;
    if (!has_some) {
      whole.fault = listing_fault(
          benchmark.name, Side::head,
          {"it has none", packages.empty()
                              ? "check that it is the right program, and any filter in 'command'"
                              : "check 'packages', 'cwd', and any build tags that they need"});
    }
    return items;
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
