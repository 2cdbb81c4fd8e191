#include "model/json/history.hpp"

#include "model/json/fields.hpp"
#include "model/json/report.hpp"
#include "util/text.hpp"

namespace perfgate {
namespace {

JsonValue machine_json(Machine machine) {
  JsonValue json;
  name_hardware({.out = &json}, machine);
  return json;
}

JsonValue labels_json(const Labels& labels) {
  JsonValue json = JsonValue::Object();
  for (const auto& [key, value] : labels) json[printable(key)] = value;
  return json;
}

void add_commit(const CommitFacts& commit, JsonValue& json) {
  json["commit"] = commit.id;
  json["subject"] = commit.subject;
  json["date"] = utc_time(commit.date);
}

JsonValue run_json(const StoredRun& run) {
  JsonValue json;
  add_commit(run.facts.commits.head, json);
  const std::string& base = run.facts.commits.base.id;
  json["base"] = base.empty() ? JsonValue() : base;
  json["type"] = name_of(run.facts.type);
  json["branch"] = run.facts.branch;
  json["started"] = run.started;
  json["machine"] = machine_json(run.machine);
  json["pool"] = run.facts.pool;
  json["labels"] = labels_json(run.facts.labels);
  json["repositories"] = labels_json(run.facts.repositories);
  return json;
}

JsonValue heading_of(const Trend& trend) {
  JsonValue json;
  json["benchmark"] = trend.benchmark;
  json["metric"] = trend.metric;
  json["unit"] = trend.unit;
  json["better"] = save_json(trend.better);
  json["variant"] = trend.variant;
  json["kind"] = trend.machine ? "machine" : "chained";
  json["machine"] = trend.machine ? machine_json(*trend.machine) : JsonValue();
  json["pool"] = trend.pool;
  return json;
}

JsonValue step_json(const Trend& trend, const ChangePoint& step) {
  JsonValue json = heading_of(trend);
  add_commit(trend.points[step.index].commit, json);
  json["previous"] = trend.points[step.index - 1].commit.id;
  json["before"] = step.before;
  json["after"] = step.after;
  json["size"] = save_json(step.size());
  json["confirmed"] = step.is_confirmed;
  return json;
}

}  // namespace

std::string to_json(const History& history) {
  JsonValue json;
  json["schema"] = schema_version;
  json["runs"] = json["trends"] = json["change_points"] = json["recent_steps"] =
      json["refuted_steps"] = JsonValue::List();
  for (const StoredRun& run : history.runs) {
    if (run.facts.recipe != confirming_recipe) json["runs"].append(run_json(run));
  }
  for (const Trend& trend : history.trends) {
    JsonValue& item = json["trends"].append(heading_of(trend));
    item["gaps"] = trend.gaps;
    for (const TrendPoint& point : trend.points) {
      JsonValue& added = item["points"].append({});
      added["commit"] = point.commit.id;
      added["value"] = point.value;
    }
    for (const ChangePoint& step : trend.change_points)
      json["change_points"].append(step_json(trend, step));
    for (const ChangePoint& step : trend.recent)
      json["recent_steps"].append(step_json(trend, step));
    for (const ChangePoint& step : trend.refuted)
      json["refuted_steps"].append(step_json(trend, step));
  }
  return json.for_people();
}

}  // namespace perfgate
