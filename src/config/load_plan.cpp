#include "config/load_plan.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "config/policy_keys.hpp"
#include "config/table.hpp"
#include "formats/formats.hpp"

namespace perfgate::config {
namespace {

Build read_build(const Value& value) {
  const Table table =
      value.table({"command", "timeout", "incremental", "overlay", "env", "inputs"});
  Build build{.definition = table.spelling()};
  if (const auto key = table.find("command")) build.command = key->command();
  if (const auto key = table.find("timeout")) build.timeout = key->duration();
  if (const auto key = table.find("incremental")) build.incremental = key->flag();
  if (const auto key = table.find("env")) build.env = key->environment();
  if (const auto key = table.find("inputs")) build.inputs = key->texts();
  if (const auto key = table.find("overlay")) {
    build.overlay = key->texts();
    build.overlay_where = key->where();
  }
  return build;
}

std::string read_name(const Table& table) {
  const Value value = table.require("name", R"(add name = "...")");
  std::string name = value.text();
  value.expect(name == printable_line(name), "one line without control characters", R"("parse")");
  return name;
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
  for (const char* const name :
       {"format", "metric", "timed", "instructions", "main_loop", "steps"}) {
    if (const auto key = table.find(name)) {
      key->fail(fmt::format("'{}' cannot go with 'harness'", name),
                "give it a [[benchmark]] of its own");
    }
  }
  if (benchmark.command.mentions(output_placeholder)) {
    harness.fail("with 'harness', perfgate chooses where the results go",
                 "leave {output} out of the command");
  }
  benchmark.timed = false;
  benchmark.format = formats::any_format;
  if (const auto key = table.find("min_sample_time")) benchmark.min_sample_time = key->duration();
}

Benchmark read_benchmark(const Table& table) {
  Benchmark benchmark{.name = read_name(table), .definition = table.spelling()};
  if (const auto size = table.find("size")) {
    benchmark.size = size->text();
    for (const auto& [key, node] : *table.node().as_table()) {
      if (key == "name" || key == "size") continue;
      Value(node, "").fail(fmt::format("a benchmark with 'size' runs nothing, so {} has no effect",
                                       quote(key.str())),
                           "give the size a [[benchmark]] of its own");
    }
    return benchmark;
  }
  if (const auto key = table.find("setup")) benchmark.setup = key->command();
  if (const auto key = table.find("prepare")) benchmark.prepare = key->command();
  if (const auto key = table.find("env")) benchmark.env = key->environment();
  if (const auto key = table.find("cwd")) benchmark.cwd = key->text();
  if (const auto key = table.find("stdin")) benchmark.input = key->text();
  if (const auto key = table.find("timeout")) benchmark.timeout = key->duration();
  if (const auto harness = table.find("harness")) {
    read_harness(table, *harness, benchmark);
    return benchmark;
  }
  if (const auto key = table.find("min_sample_time"))
    key->fail("'min_sample_time' needs 'harness'", "remove it");
  benchmark.command =
      table.require("command", R"(add command = "./app", or size = "app" for a file's size)")
          .command();
  read_figures(table, benchmark);
  read_main_loop(table, benchmark);
  return benchmark;
}

std::vector<Benchmark> read_benchmarks(const Value& value) {
  std::vector<Benchmark> benchmarks;
  std::map<std::string, std::string> places;
  for (const Table& table :
       value.tables({"name", "command", "timeout", "env", "cwd", "stdin", "setup", "prepare",
                     "metric", "format", "size", "timed", "instructions", "harness",
                     "min_sample_time", "main_loop", "steps"})) {
    benchmarks.push_back(read_benchmark(table));
    const auto [first, is_new] = places.emplace(benchmarks.back().name, table.where());
    if (is_new) continue;
    table.fail(
        fmt::format("the benchmark at {} is also named {}", first->second, quote(first->first)),
        "rename one");
  }
  return benchmarks;
}

// A chain or a swap would mean something else once the change is merged.
Renames read_renames(const Value& value) {
  value.expect(value.node().is_table(), "a table", R"({ "old" = "new" })");
  Renames renames;
  std::set<std::string> new_names;
  for (const auto& [key, node] : *value.node().as_table()) {
    const Value entry(node, std::string(key.str()));
    entry.expect(!node.is_table(), "a name; put an old name with a dot in quotes", R"("new")");
    const std::string name = entry.text();
    if (value.node().as_table()->contains(name) || !new_names.insert(name).second) {
      entry.fail(quote(name) + " stands twice under [rename]",
                 "join each old name straight to a new one of its own");
    }
    renames.emplace(key.str(), name);
  }
  return renames;
}

Renames renames_within(const std::string& group, const Renames& all) {
  const auto own_part = [prefix = group + "/"](const std::string& name) {
    return name.substr(name.starts_with(prefix) ? prefix.size() : 0);
  };
  Renames renames;
  for (const auto& [old, now] : all) renames[own_part(old)] = own_part(now);
  return renames;
}

ProjectPolicy read_project_policy(const Value& value, const fs::path& folder) {
  const Table table = policy_table(value);
  ProjectPolicy policy{.layers = read_layers(table, true)};
  if (const auto key = table.find("extends")) policy.extends = {key->text(), folder, key->where()};
  return policy;
}

}  // namespace

std::optional<fs::path> find_config(const fs::path& folder) {
  for (fs::path above = folder;; above = above.parent_path()) {
    const fs::path file = above / config_name;
    std::error_code unreadable;
    if (fs::exists(fs::symlink_status(file, unreadable))) return file.lexically_relative(folder);
    if (fs::exists(above / ".git", unreadable) || above == above.parent_path()) return std::nullopt;
  }
}

Plan load_plan(const fs::path& file) {
  Plan plan = parse_plan(read_file(file, max_config_bytes), file);
  plan.file = fs::canonical(fs::absolute(file).parent_path()) / file.filename();
  return plan;
}

Plan parse_plan(std::string_view text, const fs::path& file) {
  const toml::table document = parse_toml(text, file.string());
  const Table root = Value(document, "").table({"build", "benchmark", "policy", "rename"});
  Plan plan;
  if (const auto key = root.find("build")) plan.build = read_build(*key);
  if (const auto key = root.find("benchmark")) plan.benchmarks = read_benchmarks(*key);
  if (const auto key = root.find("rename")) plan.renames = read_renames(*key);
  for (Benchmark& benchmark : plan.benchmarks) {
    if (!benchmark.format.empty()) benchmark.renames = renames_within(benchmark.name, plan.renames);
  }
  if (const auto key = root.find("policy")) {
    plan.policy = read_project_policy(*key, file.parent_path());
  }
  return plan;
}

}  // namespace perfgate::config
