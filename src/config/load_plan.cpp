#include "config/load_plan.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>
#include <set>

#include "config/expand/matrix.hpp"
#include "config/expand/placeholders.hpp"
#include "config/expand/scaling.hpp"
#include "config/platform.hpp"
#include "config/policy/policy_keys.hpp"
#include "config/read_benchmark.hpp"
#include "config/table.hpp"
#include "git/snapshot.hpp"

namespace perfgate::config {
namespace {

Spellings spellings_of(const Table& table) {
  Spellings all;
  for (const Value& value : table.members()) {
    Spelling& spelling = all[value.key()] = {value.spelling()};
    for (const Value& part : value.node().is_table() ? value.members() : std::vector{value}) {
      for (const Value& item : part.items())
        spelling.items.insert(part.key() + " " + item.spelling());
    }
  }
  return all;
}

// A variant's keys are laid over those of [build].
void read_build_keys(const Table& table, Build& build) {
  if (const auto key = table.find("command")) build.command = key->command();
  if (const auto key = table.find("timeout")) build.timeout = key->duration();
  if (const auto key = table.find("incremental")) build.incremental = key->flag();
  if (const auto key = table.find("inputs")) build.inputs = key->texts();
  if (const auto key = table.find("env")) {
    for (const auto& [name, text] : key->environment()) build.env[name] = text;
  }
}

void read_build(const Value& value, Plan& plan) {
  const Table table =
      value.table({"command", "timeout", "incremental", "overlay", "env", "inputs", "variant"});
  read_build_keys(table, plan.build);
  if (const auto key = table.find("overlay")) {
    plan.build.overlay = key->texts();
    plan.build.overlay_where = key->where();
  }
  const auto variants = table.find("variant");
  std::set<std::string> names;
  for (const Table& each :
       variants ? variants->tables({"name", "command", "timeout", "incremental", "env", "inputs"})
                : std::vector<Table>()) {
    Build& variant = plan.variants.emplace_back(plan.build);
    variant.variant = read_name(each);
    if (!names.insert(variant.variant).second)
      each.fail("two variants are named " + quote(variant.variant), "rename one");
    read_build_keys(each, variant);
    for (const Table& keys : {table, each}) check_placeholders(keys, {"variant"}, true);
    fill_placeholders(variant.command, {{"variant", variant.variant}});
    fill_placeholders(variant.env, {{"variant", variant.variant}});
  }
  plan.build.definition = table.spelling();
  plan.build_keys = spellings_of(table);
}

// One for each combination of the table's matrix.
std::vector<Benchmark> expand_table(const Table& table, const KindReaders& kinds,
                                    const Plan& plan) {
  Benchmark model = read_benchmark(table, kinds);
  const Matrix matrix(table, plan.variants);
  std::vector<std::string> known = matrix.names();
  const Scaling scaling(table, known);
  for (const std::string& name : scaling.names()) add_once(known, name);
  const bool expands = !known.empty() || model.files;
  const bool is_corpus = model.files && model.files->inputs_from;
  if (is_corpus) known.insert(known.end(), {"file", "stem"});
  check_placeholders(table, known, expands);
  if (is_corpus && !uses_placeholder(table, "file") && !uses_placeholder(table, "stem")) {
    table.fail("nothing uses {file} or {stem}, so every file of 'for_each' would measure the same",
               "put {file} in the command, or in 'stdin'");
  }
  if (!expands) return {model};

  model.lineage.table = model.name;
  model.definition = git::hash_text(model.definition);  // It is as long as the matrix, and in each.
  const std::size_t room = most_benchmarks - plan.benchmarks.size();
  std::vector<Benchmark> all;
  for (Parameters& parameters : matrix.combinations(room)) {
    Benchmark& one = all.emplace_back(model);
    for (const auto& [axis, text] : parameters) {
      one.name += fmt::format("/{}={}", axis, text);
      if (axis == "variant") one.lineage.variant = text;
      for (std::string& glob : one.paths)
        glob = replace_all(glob, fmt::format("{{{}}}", axis), text);
    }
    Placeholders values(parameters.begin(), parameters.end());
    scaling.apply(one, values);
    fill_placeholders(one, values, values, !one.files || !one.files->inputs_from);
    one.lineage.parameters = std::move(parameters);
  }
  return all;
}

void read_benchmarks(const Value& value, const KindReaders& kinds, Plan& plan) {
  std::vector<const Table*> places;
  const std::vector<Table> tables = value.tables(benchmark_keys(kinds));
  for (const Table& table : tables) {
    const auto only_on = table.find("only_on");
    const bool runs_here = !only_on || includes_this_platform(*only_on);
    if (runs_here) plan.benchmark_keys[read_name(table)] = spellings_of(table);
    for (Benchmark& benchmark : expand_table(table, kinds, plan)) {
      if (!runs_here) {
        plan.for_other_platforms.push_back(std::move(benchmark));
        continue;
      }
      const auto [first, is_new] = plan.positions.emplace(benchmark.name, plan.benchmarks.size());
      if (!is_new) {
        table.fail(fmt::format("the benchmark at {} is also named {}",
                               places[first->second]->where(), quote(first->first)),
                   "rename one");
      }
      if (plan.benchmarks.size() == most_benchmarks) table.fail(too_many_benchmarks, "remove some");
      places.push_back(&table);
      plan.benchmarks.push_back(std::move(benchmark));
    }
  }
}

// A chain or a swap would mean something else once the change is merged.
Renames read_renames(const Value& value) {
  value.expect(value.node().is_table(), "a table", R"({ "old" = "new" })");
  Renames renames;
  std::set<std::string> new_names;
  for (const Value& entry : value.members()) {
    entry.expect(!entry.node().is_table(), "a name; put an old name with a dot in quotes",
                 R"("new")");
    const std::string name = entry.text();
    if (value.node().as_table()->contains(name) || !new_names.insert(name).second) {
      entry.fail(quote(name) + " stands twice under [rename]",
                 "join each old name straight to a new one of its own");
    }
    renames.emplace(entry.key(), name);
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

// These go on #SBATCH lines, where a line break would start a command.
std::string one_line(const Value& value) {
  std::string text = value.text();
  value.expect(text == clean_line(text), "on one line", R"("...")");
  return text;
}

// A duration, or any of the forms that sbatch --time takes. Slurm rounds up to minutes.
std::size_t read_minutes(const Value& value) {
  constexpr std::size_t a_year = 365UL * 24 * 60;
  if (value.node().is_integer()) return value.count(1, a_year);
  static const RE2 slurm_time(R"((?:(\d{1,3})-)?(\d{1,6})(?::(\d\d?))?(?::(\d\d?))?)");
  std::string days;
  std::array<std::string, 3> fields;
  double seconds = parse_duration(value.text()).value_or(0);
  if (RE2::FullMatch(value.text(), slurm_time, &days, &fields[0], &fields[1], &fields[2])) {
    seconds = parse_number(days).value_or(0) * 24 * 3600;
    double unit = days.empty() && fields[2].empty() ? 60 : 3600;
    for (const std::string& field : fields) {
      seconds += parse_number(field).value_or(0) * unit;
      unit /= 60;
    }
  }
  value.expect(seconds > 0, "a time above 0", R"("30m" or "00:30:00")");
  return static_cast<std::size_t>(std::ceil(seconds / 60));
}

std::vector<std::string> read_arguments(const Value& value) {
  static const RE2 ours(
      "(--(nodes|ntasks|ntasks-per-node|cpus-per-task|job-name|output|error|chdir|wait|wrap|array|"
      "clusters|requeue|test-only)(=.*)?)|-[NncJoeDWaM].*");
  std::vector<std::string> arguments;
  for (const Value& item : value.items()) {
    const std::string& argument = arguments.emplace_back(one_line(item));
    if (RE2::FullMatch(argument, ours)) {
      item.fail("perfgate cannot run its jobs with " + quote(argument),
                "remove it; a benchmark's 'nodes', 'ranks_per_node' and 'threads' set the size");
    }
    const bool is_two = argument.starts_with('-') && argument.find(' ') < argument.find('=');
    item.expect(!is_two && arguments.front().starts_with('-'), "a list with one argument an item",
                R"(["--exclusive", "--mem=4G"])");
  }
  return arguments;
}

SlurmSettings read_slurm(const Value& value) {
  const Table table = value.table({"partition", "account", "qos", "constraint", "time", "setup",
                                   "sbatch_args", "srun_args", "max_jobs", "queue_timeout"});
  SlurmSettings slurm;
  for (const char* const name : {"partition", "account", "qos", "constraint"}) {
    if (const auto key = table.find(name)) slurm.placement.emplace_back(name, one_line(*key));
  }
  if (const auto key = table.find("time")) slurm.minutes = read_minutes(*key);
  if (const auto key = table.find("setup")) slurm.setup = key->texts();
  if (const auto key = table.find("sbatch_args")) slurm.sbatch_args = read_arguments(*key);
  if (const auto key = table.find("srun_args")) slurm.srun_args = read_arguments(*key);
  if (const auto key = table.find("max_jobs")) slurm.max_jobs = key->count(1, 1000);
  if (const auto key = table.find("queue_timeout")) slurm.queue_timeout = key->duration();
  return slurm;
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

Plan load_plan(const fs::path& file, const KindReaders& kinds) {
  Plan plan = parse_plan(read_file(file, max_config_bytes), file, kinds);
  plan.file = fs::canonical(fs::absolute(file).parent_path()) / file.filename();
  return plan;
}

Plan parse_plan(std::string_view text, const fs::path& file, const KindReaders& kinds) {
  const toml::table document = parse_toml(text, file.string());
  const Table root =
      Value(document, "").table({"build", "benchmark", "policy", "rename", "slurm", "history"});
  Plan plan{.text = std::string(text)};
  if (const auto key = root.find("slurm")) plan.slurm = read_slurm(*key);
  if (const auto history = root.find("history")) {
    if (const auto key = history->table({"repositories"}).find("repositories"))
      plan.repositories = key->texts();
  }
  if (const auto key = root.find("build")) read_build(*key, plan);
  if (const auto key = root.find("benchmark")) read_benchmarks(*key, kinds, plan);
  if (const auto key = root.find("rename")) plan.renames = read_renames(*key);
  for (Benchmark& benchmark : plan.benchmarks) {
    if (benchmark.kind->is_open()) benchmark.renames = renames_within(benchmark.name, plan.renames);
  }
  if (const auto key = root.find("policy")) {
    plan.policy = read_project_policy(*key, file.parent_path());
  }
  return plan;
}

}  // namespace perfgate::config
