#include "app/setup/setup.hpp"

#include <fmt/format.h>

#include <set>

#include "config/load_plan.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"
#include "workload/command.hpp"
#include "workload/kind.hpp"
#include "workspace/inputs.hpp"

namespace perfgate::app {

void Names::add(const std::vector<config::Benchmark>& benchmarks) {
  std::set<std::pair<std::string, std::string>> corpora;
  for (const config::Benchmark& benchmark : benchmarks) {
    for (const Subject& subject : benchmark.subjects()) {
      subjects.push_back(subject);
      if (benchmark.lineage.is_in_corpus &&
          corpora.insert({benchmark.lineage.entry, subject.metric.name}).second)
        subjects.push_back(benchmark.lineage.mean_of(subject));
    }
    if (benchmark.lineage.is_in_corpus && benchmark.is_open() &&
        corpora.insert({benchmark.lineage.entry, ""}).second)
      open_groups.push_back(benchmark.lineage.mean_of({}).benchmark);
    if (benchmark.is_open()) open_groups.push_back(benchmark.name);
  }
}

void Setup::check_names(const Names& names) const {
  selection.check_every_glob_picks(names.subjects, names.open_groups);
  // A rule for one of the project's benchmarks is no mistake, whatever runs today.
  Names all = replaced;
  append(all.subjects, names.subjects);
  append(all.open_groups, names.open_groups);
  append(all.open_groups, names.partial_groups);
  policy.check_every_rule_applies(all.subjects, all.open_groups);
}

void Setup::expand(const workspace::Project* project, const Sides<workspace::Contents>* contents) {
  config::FileSources sources{.folder = plan.file.parent_path(),
                              .inputs_folder = workspace::inputs_folder};
  if (project != nullptr && contents != nullptr) {
    sources.folder = project->checkout / project->folder;
    sources.folder_in_tree = project->folder;
    sources.files = {&contents->base.files, &contents->head.files};
  }
  expanded = config::expand_files(plan.benchmarks, sources);
  check_names(names_in({}, *this));
}

std::vector<const config::Benchmark*> Setup::picked() const {
  std::vector<const config::Benchmark*> all;
  for (const config::Benchmark& benchmark : expanded.benchmarks) {
    if (benchmark.may_be_picked_by(selection)) all.push_back(&benchmark);
  }
  return all;
}

// A corpus stays together for its mean, and a scaling run for its curve. Every shard has each
// harness, as only its program can tell what there is to deal out.
Share Setup::share() const {
  Share own{policy::Deal(shard)};
  std::vector<std::vector<std::string>> lots;
  std::map<std::string, std::size_t> places;
  for (const config::Benchmark* const benchmark : picked()) {
    const Lineage& lineage = benchmark->lineage;
    if (untouched.contains(lineage.entry.empty() ? benchmark->name : lineage.entry)) {
      if (own.deal.reports_the_unmeasured()) own.untouched.push_back(benchmark);
      continue;
    }
    own.benchmarks.push_back(benchmark);
    if (benchmark->kind->is_listed() && !lineage.is_in_corpus) continue;
    std::string whole = lineage.is_in_corpus ? lineage.entry : benchmark->name;
    if (!lineage.nodes_axis.empty()) whole = lineage.table;
    const auto [place, is_new] = places.try_emplace(whole, lots.size());
    (is_new ? lots.emplace_back() : lots[place->second]).push_back(benchmark->name);
  }
  std::ranges::stable_sort(lots, std::greater(), [](const auto& lot) { return lot.size(); });
  for (const auto& lot : lots) own.deal.takes(lot);
  const auto& others = own.deal.names_elsewhere();
  const std::set<std::string> elsewhere(others.begin(), others.end());
  std::erase_if(own.benchmarks, [&](const auto* each) { return elsewhere.contains(each->name); });
  return own;
}

void Setup::drop_allowed(std::vector<Warning>& warnings) const {
  std::erase_if(warnings, [&](const Warning& warning) {
    return std::ranges::all_of(plan.benchmarks, [&](const config::Benchmark& benchmark) {
      return contains(benchmark.allowed, warning.kind);
    });
  });
}

std::vector<std::string> Setup::notices() const {
  std::set<std::string> names;
  for (const config::Benchmark& benchmark : plan.for_other_platforms)
    names.insert(quote(benchmark.table_name()));
  std::vector<std::string> all = expanded.notices;
  if (!names.empty())
    all.push_back(
        fmt::format("Left out here by 'only_on': {}.", join({names.begin(), names.end()}, ", ")));
  if (const std::string globs = join(quote_each(selection.excluded), ", "); !globs.empty())
    all.push_back("Any benchmark that matches is excluded: " + globs + ".");
  return all;
}

Names names_in(const Measurements& measurements, const Setup& setup) {
  Names names;
  names.add(setup.expanded.benchmarks);
  append(names.subjects, setup.expanded.removed);
  std::set<std::string> closed;
  for (const Measured& measured : measurements.benchmarks) {
    if (!measured.fault) closed.insert(measured.name);
    if (measured.is_listed && (measured.fault || !setup.selection.picks_all()))
      add_once(names.partial_groups, measured.name);
    if (measured.is_listed && measured.fault) names.subjects.push_back(measured.main);
    for (const Series& series : measured.series) names.subjects.push_back(series.subject);
  }
  std::erase_if(names.open_groups, [&](const std::string& name) { return closed.contains(name); });
  return names;
}

Setup setup_of(config::Plan plan, const RulesRequest& request) {
  Setup setup{.plan = std::move(plan), .selection = request.selection};
  setup.replaced.add(setup.plan.for_other_platforms);
  for (const config::Benchmark& benchmark : setup.plan.benchmarks)
    append(setup.selection.excluded, benchmark.excluded_names());
  setup.policy = config::load_policy(setup.plan.policy, request.policy);
  return setup;
}

Setup load_setup(const RulesRequest& request) {
  const auto file =
      request.config.empty() ? config::find_config(fs::current_path()) : request.config;
  return setup_of(file ? config::load_plan(*file, workload::kinds()) : config::Plan(), request);
}

Setup load_setup_to_run(const MeasuringRequest& request) {
  Setup setup = load_setup(request.rules);
  auto& benchmarks = setup.plan.benchmarks;
  if (!request.build.empty()) setup.plan.build.command = shell_command(request.build);
  std::vector<std::string> variants;
  for (config::Build& build : setup.plan.variants) {
    variants.push_back(build.variant);
    if (!request.build.empty()) build.command = setup.plan.build.command;
  }
  if (variants.empty()) variants.emplace_back();
  if (!request.run.empty()) {
    setup.replaced.add(benchmarks);
    benchmarks.clear();
    setup.plan.positions.clear();
    std::vector<std::string> commands;
    for (const std::string& command : request.run) add_once(commands, command);
    for (const std::string& command : commands) {
      for (const std::string& variant : variants) {
        benchmarks.push_back(
            {.name = clean_line(command) + (variant.empty() ? "" : "/variant=" + variant),
             .kind = workload::plain_command(shell_command(command), request.format),
             .lineage = {.variant = variant}});
        if (!variant.empty()) benchmarks.back().lineage.parameters = {{"variant", variant}};
      }
    }
  } else if (!request.format.empty()) {
    throw Error("--format applies only to --run", "in perfgate.toml, give a benchmark 'format'");
  }
  if (benchmarks.empty() && !setup.plan.for_other_platforms.empty()) {
    throw Error("'only_on' leaves no benchmark for this machine",
                "run the gate on a platform that they name, or add one for this");
  }
  if (benchmarks.empty()) {
    throw Error(setup.plan.file.empty() ? "there is no perfgate.toml here or in a folder above"
                                        : quote(setup.plan.file) + " has no [[benchmark]]",
                "run 'perfgate init', write a [[benchmark]] with a name and a command in "
                "perfgate.toml, or give --build 'make' --run './app'");
  }
  for (auto& benchmark : benchmarks) {
    // Instructions cannot be counted on other machines.
    benchmark.kind->take(
        {request.overrides.timeout, request.overrides.count_instructions && !benchmark.allocation});
  }

  Names names;
  names.add(benchmarks);
  setup.check_names(names);
  return setup;
}

}  // namespace perfgate::app
