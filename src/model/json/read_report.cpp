#include <fmt/format.h>

#include "model/json/explanation.hpp"
#include "model/json/report.hpp"
#include "util/error.hpp"
#include "util/json/read.hpp"
#include "util/text.hpp"

namespace perfgate {
namespace {

using Field = JsonField;

std::optional<Interval> read_interval(const Field& json) {
  if (!json) return std::nullopt;
  const auto ends = json.numbers();
  json.require(ends.size() == 2, "two numbers");
  return Interval{ends[0], ends[1]};
}

// Pairs from a sharper schedule stand under its name.
Summary read_summary(const Field& json, const std::string& schedule) {
  return {.median = json["median"].optional_number().value_or(0),
          .mean = json["mean"].optional_number().value_or(0),
          .min = json["min"].optional_number().value_or(0),
          .max = json["max"].optional_number().value_or(0),
          .stddev = json["stddev"].optional_number(),
          .standard_error = json["stderr"].optional_number(),
          .interval = read_interval(json["interval"]),
          .samples = json["samples"].numbers(),
          .dropped = json["dropped"].numbers(),
          .sharp = json[schedule].numbers()};
}

Outcome usual_outcome(Verdict verdict) {
  if (verdict == Verdict::regressed) return Outcome::fail;
  return verdict == Verdict::error ? Outcome::error : Outcome::pass;
}

Machine read_machine(const Field& json) {
  return {json["hostname"].text(),     json["cpu"].text(),    json["os"].text(),
          json["architecture"].text(), json["cores"].count(), json["memory"].count()};
}

Problem read_problem(const Field& json) {
  return Problem::of(json["message"].text(), json["fix"].text());
}

Result read_result(const Field& json) {
  Result result{.benchmark = json["benchmark"].text(),
                .context = json["context"].text(),
                .metric = json["metric"].text(),
                .unit = json["unit"].text(),
                .verdict = json["verdict"].choice<Verdict>(),
                .skipped = json["skipped"].flag(),
                .change = json["change"].optional_number(),
                .interval = read_interval(json["interval"]),
                .threshold = json["threshold"].optional_number().value_or(0),
                .method = json["method"].text(),
                .schedule = json["schedule"].text(),
                .schedule_reason = json["schedule_reason"].text(),
                .seconds = json["seconds"].optional_number().value_or(0),
                .iterations = json["iterations"].optional_number(),
                .notes = json["notes"].texts(),
                .sides = {read_summary(json["base"], json["schedule"].text()),
                          read_summary(json["head"], json["schedule"].text())}};
  result.against_anchor = json["anchor"].flag();
  if (const Field better = json["better"]) result.better = better.choice<Direction>();
  if (const Field action = json["action"]) result.action = action.choice<Action>();
  if (const Field statistic = json["statistic"]) result.statistic = statistic.choice<Statistic>();
  if (const Field limit = json["broken_limit"]) result.broken_limit = limit.text();
  if (const Field noise = json["noise"]) {
    result.noise = Sensitivity{noise["per_run"].number(), noise["per_pair"].number(),
                               noise["detectable"].number(), noise["threshold"].number()};
  }
  if (const Field explanation = json["explanation"])
    result.explanation = read_explanation(explanation);
  for (const Field& axis : json["parameters"].members())
    result.parameters.emplace_back(axis.key(), axis.text());
  if (const Field job = json["job"])
    result.job = BatchJob{job["id"].text(), job["nodes"].text(), read_machine(job["machine"])};
  const Field outcome = json["outcome"];
  result.outcome = outcome ? outcome.choice<Outcome>() : usual_outcome(result.verdict);
  if (const Field error = json["error"]) {
    result.fault =
        Fault{error["kind"].choice<FaultKind>(), error["side"].choice<Side>(), read_problem(error)};
  }
  return result;
}

Source read_source(const Field& json) {
  return {json["name"].text(), json["commit"].text(), json["subject"].text(),
          json["edited"].flag()};
}

ScalingPoint read_point(const Field& json) {
  return {json["nodes"].count(),
          {json["base"]["value"].number(), json["head"]["value"].number()},
          {json["base"]["efficiency"].number(), json["head"]["efficiency"].number()}};
}

ScalingCurve read_curve(const Field& json) {
  json["points"].require(json["points"].items().size() > 1, "two points or more");
  return {json["benchmark"].text(), json["metric"].text(), json["unit"].text(),
          json["kind"].text() == "weak", json["points"].each(read_point)};
}

BisectStep read_step(const Field& json) {
  return {{json["base"].text(), json["head"].text()},
          json["change"].optional_number(),
          read_interval(json["interval"]),
          json["remark"].text()};
}

}  // namespace

Report from_json(std::string_view text, const std::string& file) {
  JsonDocument document(text, file, "give a whole file that 'perfgate ... --json FILE' wrote");
  const Field json = document.root();
  const std::uint64_t schema = json["schema"].count();
  json["schema"].require(schema > 0, "the report's format version");
  if (schema > schema_version) {
    throw Error(fmt::format("{} has schema {}, and this perfgate reads up to {}", quote(file),
                            schema, schema_version),
                "use a newer perfgate");
  }
  if (json.has("slower")) {
    return {.verdict = Outcome::pass,
            .sources = {read_source(json["base"]), read_source(json["head"])},
            .explanation = read_explanation(json)};
  }
  json["results"].require(static_cast<bool>(json["results"]), "a list");

  Report report{.verdict = json["verdict"].choice<Outcome>(),
                .seed = json["seed"].count(),
                .started = json["started"].text(),
                .seconds = json["seconds"].optional_number().value_or(0),
                .policy = json["policy"].text(),
                .machine = read_machine(json["machine"]),
                .sources = {read_source(json["base"]), read_source(json["head"])},
                .choice = json["choice"].text(),
                .identical = json["identical"].flag(),
                .results = json["results"].each(read_result),
                .remarks = {json["warnings"].texts(), json["notices"].texts()},
                .scaling = json["scaling"].each(read_curve),
                .summary = json["summary"].text()};
  if (const Field anchor = json["anchor"]) report.anchor = read_source(anchor);
  if (const Field bisect = json["bisect"]) {
    report.bisection = {bisect["found"].choice<Culprit>(), bisect["suspects"].texts(),
                        bisect["steps"].each(read_step)};
  }
  if (const Field error = json["error"]) {
    report.problem = read_problem(error);
  }
  return report;
}

}  // namespace perfgate
