#include "report/listing.hpp"

#include <fmt/format.h>

#include "model/json/report.hpp"
#include "report/text/columns.hpp"
#include "report/text/wording.hpp"
#include "util/json/codec.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

std::string planned_runs(const policy::Rule& rule) {
  if (rule.min_runs == rule.max_runs) return std::to_string(rule.min_runs);
  return fmt::format("{}-{} in {}", rule.min_runs, rule.max_runs, format_duration(rule.time_limit));
}

// The keys that most rules leave alone.
std::string particulars(const Listing::Item& item) {
  const policy::Rule& rule = item.rule;
  std::vector<std::string> parts;
  const auto amount = [&](std::string_view key, std::optional<double> value) {
    if (!value) return;
    parts.push_back(fmt::format("{} {}", key, format_value(*value, item.subject.metric.unit)));
  };
  amount("min_change", rule.min_change);
  amount("max", rule.max);
  amount("min", rule.min);
  if (rule.method == policy::Method::threshold) parts.push_back(name_of(rule.statistic));
  if (rule.method == policy::Method::ci_overlap)
    parts.push_back(name_of(rule.interval) + " interval");
  if (rule.schedule != policy::Schedule::automatic) parts.push_back(name_of(rule.schedule));
  if (rule.on_inconclusive == policy::Severity::fail) parts.emplace_back("inconclusive fails");
  if (!rule.better && !item.subject.metric.unit.empty()) {
    parts.emplace_back("not gated until 'better' is set");
  }
  return join(parts, ", ");
}

Cells row_for(const Listing::Item& item) {
  const policy::Rule& rule = item.rule;
  const bool once = item.subject.origin == Origin::once;
  const bool certain = once || rule.method == policy::Method::threshold;
  return {printable_line(item.subject.benchmark),
          printable_line(item.subject.metric.name),
          rule.better ? name_of(*rule.better) : "?",
          once ? "exact" : name_of(rule.method),
          format_percentage(rule.threshold),
          certain ? "-" : format_percentage(rule.confidence),
          once ? "-" : planned_runs(rule),
          once ? "-" : (rule.finds_warm_up ? "auto" : std::to_string(rule.drop_first)),
          name_of(rule.action),
          particulars(item)};
}

JsonValue text_or_null(const std::string& text) {
  return text.empty() ? JsonValue() : text;
}

JsonValue metric_json(const Listing::Item& item) {
  const policy::Rule& rule = item.rule;
  return JsonValue::Object{
      {"benchmark", item.subject.benchmark},
      {"metric", item.subject.metric.name},
      {"unit", text_or_null(item.subject.metric.unit)},
      {"better", save_json(rule.better)},
      {"method", item.subject.origin == Origin::once ? "exact" : name_of(rule.method)},
      {"threshold", rule.threshold},
      {"confidence", rule.confidence},
      {"min_runs", rule.min_runs},
      {"max_runs", rule.max_runs},
      {"time_limit", rule.time_limit},
      {"action", name_of(rule.action)}};
}

JsonValue benchmark_json(const Listing::Benchmark& listed) {
  const config::Benchmark& benchmark = listed.planned;
  const Lineage& lineage = benchmark.lineage;
  return JsonValue::Object{
      {"name", benchmark.name},
      {"table", benchmark.table_name()},
      {"corpus", text_or_null(lineage.is_in_corpus ? lineage.entry : "")},
      {"variant", text_or_null(lineage.variant)},
      {"parameters", JsonValue::Object(lineage.parameters.begin(), lineage.parameters.end())},
      {"command", benchmark.kind->text()},
      {"paths", save_json(benchmark.paths)},
      {"open", benchmark.is_open()},
      {"runner", benchmark.allocation ? "slurm" : "local"},
      {"metrics", transformed(listed.items, metric_json)}};
}

}  // namespace

std::string to_json(const Listing& listing) {
  JsonValue json =
      JsonValue::Object{{"schema", schema_version},
                        {"config", text_or_null(listing.config)},
                        {"policy", listing.policy},
                        {"build", text_or_null(listing.build)},
                        {"notices", save_json(listing.remarks)},
                        {"benchmarks", transformed(listing.benchmarks, benchmark_json)}};
  return json.for_people();
}

std::string to_terminal(const Listing& listing) {
  std::vector<Cells> context;
  if (listing.sources) {
    for (const Side side : both_sides) {
      context.push_back({name_of(side), describe((*listing.sources)[side])});
    }
    context.push_back({"why", printable_line(listing.choice)});
    if (!listing.build.empty()) context.push_back({"build", printable_line(listing.build)});
    for (const auto& benchmark : listing.benchmarks) {
      const Cells run{"run", printable_line(benchmark.planned.kind->text())};
      if (context.back() != run) context.push_back(run);
    }
  }
  context.push_back({"policy", printable_line(listing.policy)});

  for (const auto& remark : listing.remarks) context.push_back({"note", printable_line(remark)});

  std::vector<Cells> rows{{"benchmark", "metric", "better", "method", "threshold", "confidence",
                           "runs", "drop_first", "action"}};
  for (const auto& benchmark : listing.benchmarks) {
    for (const auto& item : benchmark.items) rows.push_back(row_for(item));
  }
  std::string scripts;
  for (const auto& [name, script] : listing.batch_scripts)
    scripts +=
        fmt::format("\n# The batch script of {}:\n{}", printable_line(name), printable(script));
  return join(align_columns(context, "<<"), "\n") + "\n\n" +
         join(align_columns(rows, "<<<<>>>><<"), "\n") + "\n" + scripts;
}

}  // namespace perfgate::report
