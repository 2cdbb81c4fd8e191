#include "workload/command.hpp"

#include <fmt/format.h>

#include <set>

#include "config/read_benchmark.hpp"
#include "formats/formats.hpp"
#include "workload/service.hpp"

namespace perfgate::workload {
namespace {

PatternMetric read_metric(const config::Table& table) {
  const config::Value pattern = table.require("pattern", "add pattern = 'took ([0-9.]+) ms'");
  const std::string expression = pattern.text();
  const auto unit_key = table.find("unit");
  const Quantity unit = parse_unit(unit_key ? unit_key->text() : "");
  std::optional<Direction> better;
  if (const auto key = table.find("better")) better = key->choice<Direction>();
  Metric metric = make_metric(config::read_name(table), unit, better);
  if (unit_key) metric.declared_unit = unit_key->text();
  return {.metric = std::move(metric),
          .pattern = pattern.placing_errors([&] { return formats::Pattern(expression, unit); }),
          .scale = unit.value,
          .better = better};
}

void read_main_loop(const config::Table& table, Output& output) {
  const auto either = table.find("main_loop") ? table.find("main_loop") : table.find("steps");
  if (!either) return;
  if (output.format != "tinyprofiler")
    either->fail(quote(either->key()) + " needs a TinyProfiler report",
                 R"(add format = "tinyprofiler")");
  constexpr std::string_view example =
      R"(100, or { file = "inputs", pattern = 'max_step *= *(\d+)' })";
  output.main_loop = table.require("main_loop", "name the region that takes the steps").text();
  const config::Value steps = table.require("steps", fmt::format("add steps = {}", example));
  steps.expect(steps.node().is_integer() || steps.node().is_table(), "a whole number or a table",
               example);
  if (steps.node().is_integer()) {
    output.steps.count = static_cast<double>(steps.count(1, std::size_t{1} << 50));
    return;
  }
  const config::Table source = steps.table({"file", "pattern"});
  const std::string fix = fmt::format("write steps = {}", example);
  output.steps.file = source.require("file", fix).text();
  const config::Value pattern = source.require("pattern", fix);
  const std::string expression = pattern.text();
  output.steps.pattern = pattern.placing_errors([&] { return formats::Pattern(expression); });
}

std::vector<int> read_statuses(const config::Value& key) {
  std::vector<int> statuses;
  for (const config::Value& item : key.items())
    statuses.push_back(static_cast<int>(item.count(0, 255)));
  key.expect(!statuses.empty(), "one or more exit statuses", "[0, 1]");
  return statuses;
}

Output read_output(const config::Table& table, const Command& command) {
  Output output;
  if (const auto key = table.find("format")) {
    output.format = key->text();
    key->placing_errors([&] { formats::check_format_name(output.format); });
  }
  if (const auto metrics = table.find("metric")) {
    for (const config::Table& metric : metrics->tables({"name", "pattern", "unit", "better"}))
      output.patterns.push_back(read_metric(metric));
  }
  if (command.mentions(output_placeholder) && !output.reports_figures())
    output.format = formats::any_format;

  // A program that reports figures often runs for a set time, which says nothing of its speed.
  output.timed = !output.reports_figures();
  if (const auto key = table.find("timed")) {
    output.timed = key->flag();
    if (!output.timed && !output.reports_figures()) {
      key->fail("with timed = false this benchmark measures nothing",
                "give it a 'format' or a [[benchmark.metric]]");
    }
  }
  if (const auto key = table.find("expect")) {
    const std::string expression = key->text();
    output.expected = key->placing_errors([&] { return formats::Pattern::sign(expression); });
  }
  if (const auto key = table.find("same_output")) output.is_compared = key->flag();
  read_main_loop(table, output);
  return output;
}

config::AnyKind read_command(const config::Table& table, config::Benchmark& /*benchmark*/) {
  CommandKind kind;
  kind.program = Program::read(table);
  kind.program.command =
      table.require("command", R"(add command = "./app", or size = "app" for a file's size)")
          .command();
  if (const auto key = table.find("exit_status")) kind.program.good_statuses = read_statuses(*key);
  if (const auto key = table.find("min_sample_time"); key && !kind.program.has_iterations()) {
    key->fail("'min_sample_time' needs 'harness', 'functions', or {iterations} in the command",
              "remove it");
  }
  kind.output = read_output(table, kind.program.command);
  read_service(table, kind.program, kind.output);
  if (const auto key = table.find("instructions")) kind.counts_instructions = key->flag();

  std::set<std::string> names;
  for (const Subject& subject : kind.subjects()) {
    if (names.insert(subject.metric.name).second) continue;
    table.find("metric").value_or(table).fail("two metrics are named " + quote(subject.metric.name),
                                              "rename one");
  }
  return kind;
}

}  // namespace

std::vector<Subject> CommandKind::subjects() const {
  std::vector<Subject> all = output.subjects();
  if (counts_instructions)
    all.push_back({.metric = make_metric("instructions", "count"), .origin = Origin::once});
  return all;
}

void CommandKind::take(const config::Overrides& overrides) {
  program.take(overrides);
  counts_instructions = counts_instructions || (overrides.count_instructions && !program.service);
}

std::unique_ptr<Workload> CommandKind::start(const config::Benchmark& benchmark, Context& context,
                                             Measured& /*measured*/) const {
  return std::make_unique<ProgramWorkload>(Task{benchmark, program, output, context});
}

config::KindReader command_reader() {
  return {"command",
          Program::keys_and({"metric", "format", "timed", "instructions", "main_loop", "steps",
                             "for_each", "exit_status", "expect", "same_output", "service"}),
          read_command};
}

config::AnyKind plain_command(Command command, const std::string& format) {
  CommandKind kind;
  kind.program.command = std::move(command);
  kind.output = {.timed = format.empty(), .format = format};
  return kind;
}

}  // namespace perfgate::workload
