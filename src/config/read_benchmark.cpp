#include "config/read_benchmark.hpp"

#include <fmt/format.h>

#include <set>

#include "config/function_harness.hpp"
#include "config/platform.hpp"
#include "formats/formats.hpp"

namespace perfgate::config {
namespace {

// Fails if the table has one of `names`. `reason` completes a sentence that starts with the key.
void refuse_keys(const Table& table, std::initializer_list<const char*> names,
                 std::string_view reason, const std::string& fix) {
  for (const char* const name : names) {
    if (const auto key = table.find(name)) key->fail(fmt::format("'{}' {}", name, reason), fix);
  }
}

PatternMetric read_metric(const Table& table) {
  const Value pattern = table.require("pattern", "add pattern = 'took ([0-9.]+) ms'");
  const std::string expression = pattern.text();
  const auto unit_key = table.find("unit");
  const Quantity unit = parse_unit(unit_key ? unit_key->text() : "");
  std::optional<Direction> better;
  if (const auto key = table.find("better")) better = key->choice<Direction>();
  return {.metric = make_metric(read_name(table), unit.unit, better),
          .pattern = pattern.placing_errors([&] { return formats::Pattern(expression); }),
          .scale = unit.value};
}

void read_main_loop(const Table& table, Benchmark& benchmark) {
  const auto either = table.find("main_loop") ? table.find("main_loop") : table.find("steps");
  if (!either) return;
  if (benchmark.format != "tinyprofiler")
    either->fail(quote(either->key()) + " needs a TinyProfiler report",
                 R"(add format = "tinyprofiler")");
  constexpr std::string_view example =
      R"(100, or { file = "inputs", pattern = 'max_step *= *(\d+)' })";
  benchmark.main_loop = table.require("main_loop", "name the region that takes the steps").text();
  const Value steps = table.require("steps", fmt::format("add steps = {}", example));
  steps.expect(steps.node().is_integer() || steps.node().is_table(), "a whole number or a table",
               example);
  if (steps.node().is_integer()) {
    benchmark.steps.count = static_cast<double>(steps.count(1, std::size_t{1} << 50));
    return;
  }
  const Table source = steps.table({"file", "pattern"});
  const std::string fix = fmt::format("write steps = {}", example);
  benchmark.steps.file = source.require("file", fix).text();
  const Value pattern = source.require("pattern", fix);
  const std::string expression = pattern.text();
  benchmark.steps.pattern = pattern.placing_errors([&] { return formats::Pattern(expression); });
}

void read_figures(const Table& table, Benchmark& benchmark) {
  if (const auto key = table.find("format")) {
    benchmark.format = key->text();
    key->placing_errors([&] { formats::check_format_name(benchmark.format); });
  }
  const auto metrics = table.find("metric");
  if (metrics) {
    for (const Table& metric : metrics->tables({"name", "pattern", "unit", "better"})) {
      benchmark.patterns.push_back(read_metric(metric));
    }
  }
  if (benchmark.command.mentions(output_placeholder) && !benchmark.reports_figures())
    benchmark.format = formats::any_format;
  // A program that reports figures often runs for a set time, which says nothing of its speed.
  const bool reports_figures = benchmark.reports_figures();
  benchmark.timed = !reports_figures;
  if (const auto key = table.find("timed")) {
    benchmark.timed = key->flag();
    if (!benchmark.timed && !reports_figures) {
      key->fail("with timed = false this benchmark measures nothing",
                "give it a 'format' or a [[benchmark.metric]]");
    }
  }
  if (const auto key = table.find("instructions")) benchmark.counts_instructions = key->flag();
  std::set<std::string> names;
  for (const Subject& subject : benchmark.subjects()) {
    if (names.insert(subject.metric.name).second) continue;
    metrics.value_or(table).fail("two metrics are named " + quote(subject.metric.name),
                                 "rename one");
  }
}

// `harness` is the kind of program that `command` names, or with no command, the program itself.
void read_harness(const Table& table, const Value& harness, Benchmark& benchmark) {
  if (table.find("command") || named<HarnessKind>(harness.text())) {
    benchmark.harness = harness.choice<HarnessKind>();
    benchmark.command =
        table.require("command", R"(add the program's path, as command = "build/bench")").command();
  } else {
    benchmark.harness = HarnessKind::automatic;
    benchmark.command = {{harness.text()}};
  }
  // Nobody means a benchmark program on PATH, which both sides would share.
  std::string& first = benchmark.command.words.front();
  if (benchmark.command.words.size() == 1 && first.find_first_of("/ \t$'\"") == std::string::npos)
    first = "./" + first;
  refuse_keys(table,
              {"format", "metric", "timed", "instructions", "main_loop", "steps", "for_each"},
              "cannot go with 'harness'", "give it a [[benchmark]] of its own");
  if (benchmark.command.mentions(output_placeholder) || benchmark.has_iterations()) {
    harness.fail("with 'harness', perfgate chooses where the results go, and the iterations",
                 "leave {output} and {iterations} out of the command");
  }
  benchmark.timed = false;
  benchmark.format = formats::any_format;
}

// A list's tables are the matrix's.
std::vector<std::string> excluded_files(const Table& table) {
  const auto exclude = table.find("exclude");
  std::vector<std::string> globs;
  if (!exclude) return globs;
  if (!exclude->node().is_table()) {
    for (const Value& item : exclude->items()) {
      if (!item.node().is_table()) globs.push_back(item.text());
    }
    return globs;
  }
  for (const Value& platform : exclude->members()) {
    const auto listed = platform.texts();
    if (platform.key() == "all" || is_this_platform(platform.key(), platform))
      globs.insert(globs.end(), listed.begin(), listed.end());
  }
  return globs;
}

std::optional<FileSet> read_file_set(const Table& table) {
  const auto functions = table.find("functions");
  const auto globs = functions ? functions : table.find("for_each");
  if (!functions)
    refuse_keys(table, {"compiler", "flags", "template", "measure"}, "needs 'functions'",
                "remove it");
  if (!table.find("for_each")) refuse_keys(table, {"inputs_from"}, "needs 'for_each'", "remove it");
  FileSet files{.excludes = excluded_files(table), .has_functions = functions.has_value()};
  if (!globs) {
    if (!files.excludes.empty())
      refuse_keys(table, {"exclude"}, "names files, and needs 'for_each' or 'functions'",
                  "for a matrix, write exclude = [{ AXIS = VALUE }]");
    return std::nullopt;
  }
  files.globs = globs->texts();
  globs->expect(!files.globs.empty(), "a glob, or a list of them", R"("corpus/*.c")");
  files.where = globs->where();
  if (const auto key = table.find("inputs_from")) files.inputs_from = key->choice<Side>();
  if (const auto key = table.find("compiler")) files.compiler = key->command();
  if (const auto key = table.find("flags"); key && !key->items().empty())
    files.flags = key->command();
  if (const auto key = table.find("measure")) files.measure = key->choice<Measure>();
  if (const auto key = table.find("template")) {
    files.harness_template = key->text();
    if (files.compiler.empty())
      key->fail("a 'template' needs a 'compiler'", R"(add one, as compiler = "rustc")");
  }
  return files;
}

void read_size(const Table& table, const Value& size, Benchmark& benchmark) {
  static const std::set<std::string> allowed{"name",     "size",    "matrix",  "exclude",
                                             "variants", "only_on", "for_each"};
  benchmark.size = size.text();
  for (const Value& key : table.members()) {
    if (allowed.contains(key.key())) continue;
    key.fail(
        fmt::format("a benchmark with 'size' runs nothing, so {} has no effect", quote(key.key())),
        "give the size a [[benchmark]] of its own");
  }
}

}  // namespace

std::string read_name(const Table& table) {
  const Value value = table.require("name", R"(add name = "...")");
  std::string name = value.text();
  value.expect(name == printable_line(name), "one line without control characters", R"("parse")");
  return name;
}

std::vector<std::string> benchmark_keys() {
  return split(
      "name command timeout env cwd stdin setup prepare metric format size timed instructions "
      "harness "
      "min_sample_time main_loop steps matrix exclude variants only_on for_each inputs_from "
      "functions compiler flags template measure runner nodes ranks_per_node threads weak_scaling",
      ' ');
}

Benchmark read_benchmark(const Table& table) {
  Benchmark benchmark{
      .name = read_name(table), .definition = table.spelling(), .files = read_file_set(table)};
  if (const auto size = table.find("size")) {
    read_size(table, *size, benchmark);
    return benchmark;
  }
  if (const auto key = table.find("setup")) benchmark.setup = key->command();
  if (const auto key = table.find("prepare")) benchmark.prepare = key->command();
  if (const auto key = table.find("env")) benchmark.env = key->environment();
  if (const auto key = table.find("cwd")) benchmark.cwd = key->text();
  if (const auto key = table.find("stdin")) benchmark.input = key->text();
  if (const auto key = table.find("timeout")) benchmark.timeout = key->duration();
  if (const auto key = table.find("min_sample_time")) benchmark.min_sample_time = key->duration();
  if (benchmark.files && benchmark.files->has_functions) {
    refuse_keys(table,
                {"command", "harness", "for_each", "format", "metric", "timed", "instructions",
                 "main_loop", "steps"},
                "cannot go with 'functions'", "give it a [[benchmark]] of its own");
    benchmark.timed = false;
    benchmark.patterns = harness_metrics(benchmark.files->measure);
    return benchmark;
  }
  if (const auto harness = table.find("harness")) {
    read_harness(table, *harness, benchmark);
    return benchmark;
  }
  benchmark.command =
      table.require("command", R"(add command = "./app", or size = "app" for a file's size)")
          .command();
  if (!benchmark.has_iterations())
    refuse_keys(table, {"min_sample_time"},
                "needs 'harness', 'functions', or {iterations} in the command", "remove it");
  read_figures(table, benchmark);
  read_main_loop(table, benchmark);
  return benchmark;
}

}  // namespace perfgate::config
