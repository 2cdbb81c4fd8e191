
#include <cmath>

#include "model/json/explanation.hpp"
#include "model/json/parts.hpp"
#include "model/json/report.hpp"
#include "util/json/write.hpp"
#include "util/text.hpp"

namespace perfgate {
namespace {

JsonValue encode(const Interval& interval);
JsonValue encode(const Result& result);
JsonValue encode(const ScalingCurve& curve);

JsonValue encode(double number) {
  return number;
}

JsonValue encode(const std::string& text) {
  return printable(text);
}

JsonValue encode(Direction direction) {
  return name_of(direction);
}

template <class T>
JsonValue encode(const std::optional<T>& value) {
  return value ? encode(*value) : JsonValue();
}

template <class T>
JsonValue encode(const std::vector<T>& values) {
  JsonValue array = JsonValue::List();
  for (const auto& value : values) array.append(encode(value));
  return array;
}

JsonValue text_or_null(const std::string& text) {
  return text.empty() ? JsonValue() : encode(text);
}

JsonValue encode(const Interval& interval) {
  if (!std::isfinite(interval.low) || !std::isfinite(interval.high)) return {};
  return encode(std::vector{interval.low, interval.high});
}

JsonValue encode(const Machine& machine) {
  JsonValue json = machine_json(machine);
  json["hostname"] = encode(machine.hostname);
  return json;
}

JsonValue encode(const Summary& summary, const std::string& schedule) {
  const auto figure = [&](double value) {
    return summary.samples.empty() ? JsonValue() : encode(value);
  };
  JsonValue json;
  json["n"] = summary.samples.size();
  json["median"] = figure(summary.median);
  json["mean"] = figure(summary.mean);
  json["min"] = figure(summary.min);
  json["max"] = figure(summary.max);
  json["stddev"] = encode(summary.stddev);
  json["stderr"] = encode(summary.standard_error);
  if (summary.interval) json["interval"] = encode(summary.interval);
  json["samples"] = encode(summary.samples);
  json["dropped"] = encode(summary.dropped);
  if (!summary.sharp.empty()) json[schedule] = encode(summary.sharp);
  return json;
}

JsonValue encode(const Result& result) {
  JsonValue json;
  json["benchmark"] = encode(result.benchmark);
  if (!result.context.empty()) json["context"] = encode(result.context);
  if (result.against_anchor) json["anchor"] = true;
  if (result.skipped) json["skipped"] = true;
  json["metric"] = encode(result.metric);
  json["unit"] = encode(result.unit);
  json["better"] = encode(result.better);
  json["verdict"] = name_of(result.verdict);
  json["action"] = name_of(result.action);
  json["outcome"] = name_of(result.outcome);
  json["change"] = encode(result.change);
  json["interval"] = encode(result.interval);
  json["threshold"] = encode(result.threshold);
  if (result.broken_limit) json["broken_limit"] = encode(result.broken_limit);
  json["method"] = text_or_null(result.method);
  json["statistic"] = name_of(result.statistic);
  json["schedule"] = text_or_null(result.schedule);
  if (!result.schedule_reason.empty()) json["schedule_reason"] = encode(result.schedule_reason);
  if (result.noise) {
    json["noise"]["per_run"] = encode(result.noise->per_run);
    json["noise"]["per_pair"] = encode(result.noise->per_pair);
    json["noise"]["detectable"] = encode(result.noise->detectable);
    json["noise"]["threshold"] = encode(result.noise->threshold);
  }
  if (result.explanation) json["explanation"] = write_explanation(*result.explanation);
  json["seconds"] = encode(result.seconds);
  if (result.iterations) json["iterations"] = static_cast<std::uint64_t>(*result.iterations);
  json["notes"] = encode(result.notes);
  for (const auto& [axis, value] : result.parameters) json["parameters"][axis] = encode(value);
  if (result.job) {
    json["job"]["id"] = encode(result.job->id);
    json["job"]["nodes"] = encode(result.job->nodes);
    json["job"]["machine"] = encode(result.job->machine);
  }
  for (const Side side : both_sides)
    json[name_of(side)] = encode(result.sides[side], result.schedule);
  if (result.fault) {
    json["error"]["kind"] = name_of(result.fault->kind);
    json["error"]["side"] = name_of(result.fault->side);
    json["error"]["message"] = encode(result.fault->problem.text());
  }
  return json;
}

JsonValue encode(const ScalingCurve& curve) {
  JsonValue json;
  json["benchmark"] = encode(curve.benchmark);
  json["metric"] = encode(curve.metric);
  json["unit"] = encode(curve.unit);
  json["kind"] = curve.weak ? "weak" : "strong";
  for (const ScalingPoint& point : curve.points) {
    JsonValue& item = json["points"].append({});
    item["nodes"] = point.nodes;
    for (const Side side : both_sides) {
      item[name_of(side)]["value"] = encode(point.value[side]);
      item[name_of(side)]["efficiency"] = encode(point.efficiency[side]);
    }
  }
  return json;
}

JsonValue encode(const Source& source) {
  JsonValue json;
  json["name"] = text_or_null(source.name);
  json["commit"] = text_or_null(source.commit);
  json["subject"] = text_or_null(source.subject);
  json["edited"] = source.edited;
  return json;
}

JsonValue encode(const Bisection& bisection) {
  JsonValue json;
  json["found"] = name_of(bisection.culprit);
  json["suspects"] = encode(bisection.suspects);
  json["steps"] = JsonValue::List();
  for (const BisectStep& step : bisection.steps) {
    JsonValue& item = json["steps"].append({});
    for (const Side side : both_sides) item[name_of(side)] = step.commits[side];
    item["change"] = encode(step.change);
    item["interval"] = encode(step.interval);
    item["remark"] = encode(step.remark);
  }
  return json;
}

JsonValue encode(const Report& report) {
  JsonValue json;
  if (report.anchor) json["anchor"] = encode(*report.anchor);
  if (!report.summary.empty()) json["summary"] = encode(report.summary);
  if (const auto& bisection = report.bisection) {
    json["bisect"] = encode(*bisection);
    json["first_bad"] =
        text_or_null(bisection->culprit == Culprit::commit ? report.sources.head.commit : "");
  }
  json["verdict"] = name_of(report.verdict);
  json["seed"] = report.seed;
  json["started"] = text_or_null(report.started);
  json["seconds"] = encode(report.seconds);
  json["policy"] = text_or_null(report.policy);
  json["machine"] = encode(report.machine);
  json["choice"] = text_or_null(report.choice);
  json["identical"] = report.identical;
  json["results"] = encode(report.results);
  if (!report.scaling.empty()) json["scaling"] = encode(report.scaling);
  json["notices"] = encode(report.remarks.notices);
  json["warnings"] = encode(report.remarks.warnings);
  if (report.problem) {
    json["error"]["message"] = encode(report.problem->cause + report.problem->detail);
    json["error"]["fix"] = encode(report.problem->fix);
  }
  return json;
}

}  // namespace

JsonValue machine_json(const Machine& machine) {
  JsonValue json;

  json["cpu"] = encode(machine.cpu);
  json["os"] = encode(machine.os);
  json["architecture"] = encode(machine.architecture);
  json["cores"] = machine.cores;
  json["memory"] = machine.memory;
  return json;
}

std::string to_json(const Report& report) {
  JsonValue json = report.explanation ? write_explanation(*report.explanation) : encode(report);
  json["schema"] = schema_version;
  for (const Side side : both_sides) json[name_of(side)] = encode(report.sources[side]);

  return json.for_people();
}

}  // namespace perfgate
