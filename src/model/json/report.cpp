#include "model/json/report.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/json/fields.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate {
namespace {

// For a report that gives no outcomes.
Outcome usual_outcome(Verdict verdict) {
  if (verdict == Verdict::regressed) return Outcome::fail;
  return verdict == Verdict::error ? Outcome::error : Outcome::pass;
}

}  // namespace

void name_fields(const Fields& json, Interval& interval) {
  if (json.in) {
    const auto ends = json.in->numbers();
    json.in->require(ends.size() == 2, "two numbers");
    interval = {ends[0], ends[1]};
  } else if (std::isfinite(interval.low) && std::isfinite(interval.high)) {
    *json.out = JsonValue::List{interval.low, interval.high};
  }
}

void name_hardware(const Fields& json, Machine& machine) {
  json.field("cpu", machine.cpu);
  json.field("os", machine.os);
  json.field("architecture", machine.architecture);
  json.field("cores", machine.cores);
  json.field("memory", machine.memory);
}

void name_fields(const Fields& json, Machine& machine) {
  json.field("hostname", machine.hostname);
  name_hardware(json, machine);
}

void name_fields(const Fields& json, BatchJob& job) {
  json.field("id", job.id);
  json.field("nodes", job.nodes);
  json.field("machine", job.machine);
}

void name_fields(const Fields& json, Problem& problem) {
  std::string message = problem.cause + problem.detail;
  json.field("message", message);
  json.field("fix", problem.fix);
  if (json.in) problem = Problem::of(message, problem.fix);
}

void name_fields(const Fields& json, Fault& fault) {
  json.field("kind", fault.kind);
  json.field("side", fault.side);
  json.derived("message", fault.problem.text());
  if (json.in) json.holds(fault.problem);
}

void name_fields(const Fields& json, Summary& summary) {
  const bool has_figures = !summary.samples.empty();
  json.derived("n", summary.samples.size());
  json.or_null("median", summary.median, has_figures);
  json.or_null("mean", summary.mean, has_figures);
  json.or_null("min", summary.min, has_figures);
  json.or_null("max", summary.max, has_figures);
  json.field("stddev", summary.stddev);
  json.field("stderr", summary.standard_error);
  json.if_set("interval", summary.interval);
  json.field("samples", summary.samples);
  json.field("dropped", summary.dropped);
}

void name_fields(const Fields& json, Sensitivity& noise) {
  json.field("per_run", noise.per_run);
  json.field("per_pair", noise.per_pair);
  json.field("detectable", noise.detectable);
  json.field("threshold", noise.threshold);
  json.if_set("layout", noise.layout);
}

void name_fields(const Fields& json, OverLayouts& layouts) {
  json.derived("n", layouts.values.head.size());
  json.field("as_built", layouts.change_as_built);
  json.holds(layouts.values);
}

void name_fields(const Fields& json, Parameters& parameters) {
  if (json.in) {
    for (const JsonField& axis : json.in->members())
      parameters.emplace_back(axis.key(), axis.text());
  } else {
    for (auto& [axis, value] : parameters) json.field(axis, value);
  }
}

void name_fields(const Fields& json, Result& result) {
  json.field("benchmark", result.benchmark);
  json.if_set("context", result.context);
  json.if_set("group", result.group);
  json.if_set("table", result.table);
  json.field("metric", result.metric);
  json.field("unit", result.unit);
  json.if_set("declared_unit", result.declared_unit);
  json.field("verdict", result.verdict);
  json.if_set("skipped", result.skipped);
  json.if_set("lacks_direction", result.lacks_direction);
  json.if_set("untouched", result.is_untouched);
  json.if_set("detail", result.is_detail);
  json.field("change", result.change);
  json.field("interval", result.interval);
  json.defaulted("threshold", result.threshold);
  json.or_null("method", result.method);
  json.or_null("schedule", result.schedule);
  json.if_set("schedule_reason", result.schedule_reason);
  json.defaulted("seconds", result.seconds);
  if (json.in) {
    json.field("iterations", result.iterations);
  } else if (result.iterations) {
    json.derived("iterations", static_cast<std::uint64_t>(*result.iterations));
  }
  json.field("notes", result.notes);
  json.holds(result.sides);
  // Pairs from a sharper schedule stand under its name.
  for (const Side side : both_sides)
    json[name_of(side)].if_set(result.schedule, result.sides[side].sharp);
  json.if_set("anchor", result.against_anchor);
  json.field("better", result.better);
  json.defaulted("action", result.action);
  json.defaulted("statistic", result.statistic);
  json.if_set("broken_limit", result.broken_limit);
  json.if_set("layouts", result.layouts);
  json.if_set("noise", result.noise);
  json.if_set("explanation", result.explanation);
  json.if_set("parameters", result.parameters);
  json.if_set("job", result.job);
  json.if_set("reproduce", result.reproduce);
  json.if_set("ways_to_accept", result.ways_to_accept);
  if (json.in) result.outcome = usual_outcome(result.verdict);
  json.defaulted("outcome", result.outcome);
  json.if_set("error", result.fault);
}

void name_fields(const Fields& json, ScalingPoint& point) {
  json.field("nodes", point.nodes);
  for (const Side side : both_sides) {
    json[name_of(side)].field("value", point.value[side]);
    json[name_of(side)].field("efficiency", point.efficiency[side]);
  }
}

void name_fields(const Fields& json, ScalingCurve& curve) {
  json.field("benchmark", curve.benchmark);
  json.field("metric", curve.metric);
  json.field("unit", curve.unit);
  std::string kind = curve.weak ? "weak" : "strong";
  json.field("kind", kind);
  curve.weak = kind == "weak";
  json.if_set("points", curve.points);
  if (json.in) (*json.in)["points"].require(curve.points.size() > 1, "two points or more");
}

void name_fields(const Fields& json, Source& source) {
  json.or_null("name", source.name);
  json.or_null("commit", source.commit);
  json.or_null("subject", source.subject);
  json.field("edited", source.edited);
}

void name_fields(const Fields& json, BisectStep& step) {
  json.holds(step.commits);
  json.field("change", step.change);
  json.field("interval", step.interval);
  json.field("remark", step.remark);
}

void name_fields(const Fields& json, Bisection& bisection) {
  json.field("found", bisection.culprit);
  json.field("suspects", bisection.suspects);
  json.field("steps", bisection.steps);
  json.field("largest", bisection.largest);
}

void name_fields(const Fields& json, SuiteFacts& suite) {
  json.or_null("config", suite.config);
  json.or_null("change", suite.change);
  json.or_null("terms", suite.terms);
  json.or_null("split", suite.split);
  json.field("shard", suite.shard.number);
  json.field("shards", suite.shard.count);
  if (json.in) {
    (*json.in)["shard"].require(
        suite.shard.is_valid(),
        fmt::format("from 1 to 'shards', which is at most {}", most_shards));
  }
}

// Two lists in step, as scripts read `warnings` as text. An older report has no kinds.
void name_warnings(const Fields& json, std::vector<Warning>& warnings) {
  auto texts = transformed(warnings, &Warning::text);
  auto kinds = transformed(warnings, [](const Warning& each) { return name_of(each.kind); });
  json.field("warnings", texts);
  json.field("warning_kinds", kinds);
  kinds.resize(texts.size());
  for (std::size_t i = warnings.size(); i < texts.size(); ++i)
    warnings.push_back({named<WarningKind>(kinds[i]).value_or(WarningKind::other), texts[i]});
}

void name_fields(const Fields& json, Report& report) {
  json.derived("schema", schema_version);
  json.holds(report.sources);
  if (report.explanation) return json.holds(*report.explanation);
  json.field("verdict", report.verdict);
  json.field("seed", report.seed);
  json.or_null("started", report.started);
  json.defaulted("seconds", report.seconds);
  json.or_null("policy", report.policy);
  json.field("machine", report.machine);
  json.or_null("choice", report.choice);
  json.field("identical", report.identical);
  json.if_set("only_warns", report.only_warns);
  json.field("results", report.results);
  name_warnings(json, report.remarks.warnings);
  json.field("notices", report.remarks.notices);
  json.if_set("asides", report.remarks.asides);
  json.if_set("scaling", report.scaling);
  json.if_set("summary", report.summary);
  json.if_set("anchor", report.anchor);
  json.if_set("suite", report.suite);
  json.if_set("bisect", report.bisection);
  if (report.bisection && !json.in) {
    std::string first_bad =
        report.bisection->culprit == Culprit::commit ? report.sources.head.commit : "";
    json.or_null("first_bad", first_bad);
  }
  json.if_set("error", report.problem);
}

std::string to_json(const Report& report) {
  JsonValue json;
  Report copy = report;  // What can also be read into cannot be const.
  Fields{.out = &json}.holds(copy);
  return json.for_people();
}

Report from_json(std::string_view text, const std::string& file) {
  JsonDocument document(text, file, "give a whole file that 'perfgate ... --json FILE' wrote");
  const JsonField json = document.root();
  const std::uint64_t schema = json["schema"].count();
  json["schema"].require(schema > 0, "the report's format version");
  if (schema > schema_version) {
    throw Error(fmt::format("{} has schema {}, and this perfgate reads up to {}", quote(file),
                            schema, schema_version),
                "use a newer perfgate");
  }
  Report report{.verdict = Outcome::pass};
  if (json.has("slower")) report.explanation.emplace();
  json["results"].require(report.explanation || json["results"], "a list");
  Fields{.in = json}.holds(report);
  return report;
}

}  // namespace perfgate
