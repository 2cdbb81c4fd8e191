#include <json/json.h>

#include <cmath>

#include "model/json/explanation.hpp"
#include "model/json/parts.hpp"
#include "model/json/report.hpp"
#include "util/text.hpp"

namespace perfgate {
namespace {

Json::Value encode(const Interval& interval);
Json::Value encode(const Result& result);
Json::Value encode(const ScalingCurve& curve);

Json::Value encode(double number) {
  return std::isfinite(number) ? Json::Value(number) : Json::Value();
}

Json::Value encode(const std::string& text) {
  return printable(text);
}

Json::Value encode(Direction direction) {
  return name_of(direction);
}

template <class T>
Json::Value encode(const std::optional<T>& value) {
  return value ? encode(*value) : Json::Value();
}

template <class T>
Json::Value encode(const std::vector<T>& values) {
  Json::Value array(Json::arrayValue);
  for (const auto& value : values) array.append(encode(value));
  return array;
}

Json::Value text_or_null(const std::string& text) {
  return text.empty() ? Json::Value() : encode(text);
}

Json::Value encode(const Interval& interval) {
  if (!std::isfinite(interval.low) || !std::isfinite(interval.high)) return {};
  return encode(std::vector{interval.low, interval.high});
}

Json::Value encode(const Summary& summary) {
  const auto figure = [&](double value) {
    return summary.samples.empty() ? Json::Value() : encode(value);
  };
  Json::Value json;
  json["n"] = Json::UInt64{summary.samples.size()};
  json["median"] = figure(summary.median);
  json["mean"] = figure(summary.mean);
  json["min"] = figure(summary.min);
  json["max"] = figure(summary.max);
  json["stddev"] = encode(summary.stddev);
  json["stderr"] = encode(summary.standard_error);
  if (summary.interval) json["interval"] = encode(summary.interval);
  json["samples"] = encode(summary.samples);
  json["dropped"] = encode(summary.dropped);
  if (!summary.sharp.empty()) json["lockstep"] = encode(summary.sharp);
  return json;
}

Json::Value encode(const Result& result) {
  Json::Value json;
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
  if (result.iterations) json["iterations"] = static_cast<Json::UInt64>(*result.iterations);
  json["notes"] = encode(result.notes);
  for (const auto& [axis, value] : result.parameters) json["parameters"][axis] = encode(value);
  if (result.job) {
    json["job"]["id"] = encode(result.job->id);
    json["job"]["nodes"] = encode(result.job->nodes);
    json["job"]["machine"] = machine_json(result.job->machine);
  }
  for (const Side side : both_sides) json[name_of(side)] = encode(result.sides[side]);
  if (result.fault) {
    json["error"]["kind"] = name_of(result.fault->kind);
    json["error"]["side"] = name_of(result.fault->side);
    json["error"]["message"] = encode(result.fault->message);
  }
  return json;
}

Json::Value encode(const ScalingCurve& curve) {
  Json::Value json;
  json["benchmark"] = encode(curve.benchmark);
  json["metric"] = encode(curve.metric);
  json["unit"] = encode(curve.unit);
  json["kind"] = curve.weak ? "weak" : "strong";
  for (const ScalingPoint& point : curve.points) {
    Json::Value& item = json["points"].append({});
    item["nodes"] = Json::UInt64{point.nodes};
    for (const Side side : both_sides) {
      item[name_of(side)]["value"] = encode(point.value[side]);
      item[name_of(side)]["efficiency"] = encode(point.efficiency[side]);
    }
  }
  return json;
}

Json::Value encode(const Source& source) {
  Json::Value json;
  json["name"] = text_or_null(source.name);
  json["commit"] = text_or_null(source.commit);
  json["subject"] = text_or_null(source.subject);
  json["edited"] = source.edited;
  return json;
}

Json::Value encode(const Bisection& bisection) {
  Json::Value json;
  json["found"] = name_of(bisection.culprit);
  json["suspects"] = encode(bisection.suspects);
  json["steps"] = Json::arrayValue;
  for (const BisectStep& step : bisection.steps) {
    Json::Value& item = json["steps"].append({});
    for (const Side side : both_sides) item[name_of(side)] = step.commits[side];
    item["change"] = encode(step.change);
    item["interval"] = encode(step.interval);
    item["remark"] = encode(step.remark);
  }
  return json;
}

Json::Value encode(const Report& report) {
  Json::Value json;
  if (report.anchor) json["anchor"] = encode(*report.anchor);
  if (!report.summary.empty()) json["summary"] = encode(report.summary);
  if (const auto& bisection = report.bisection) {
    json["bisect"] = encode(*bisection);
    json["first_bad"] =
        text_or_null(bisection->culprit == Culprit::commit ? report.sources.head.commit : "");
  }
  json["verdict"] = name_of(report.verdict);
  json["seed"] = Json::UInt64{report.seed};
  json["started"] = text_or_null(report.started);
  json["seconds"] = encode(report.seconds);
  json["policy"] = text_or_null(report.policy);
  json["machine"] = machine_json(report.machine);
  json["choice"] = text_or_null(report.choice);
  json["identical"] = report.identical;
  json["results"] = encode(report.results);
  if (!report.scaling.empty()) json["scaling"] = encode(report.scaling);
  json["notices"] = encode(report.remarks.notices);
  json["warnings"] = encode(report.remarks.warnings);
  if (report.problem) {
    json["error"]["message"] = encode(report.problem->cause);
    json["error"]["fix"] = encode(report.problem->fix);
  }
  return json;
}

}  // namespace

Json::Value machine_json(const Machine& machine) {
  Json::Value json;
  json["hostname"] = encode(machine.hostname);
  json["cpu"] = encode(machine.cpu);
  json["os"] = encode(machine.os);
  json["architecture"] = encode(machine.architecture);
  json["cores"] = Json::UInt64{machine.cores};
  json["memory"] = Json::UInt64{machine.memory};
  return json;
}

std::string json_text(const Json::Value& json) {
  Json::StreamWriterBuilder style;
  style["indentation"] = "  ";
  style["commentStyle"] = "None";
  style["enableYAMLCompatibility"] = true;  // No space before a colon.
  style["emitUTF8"] = true;
  style["precision"] = 15;  // The most digits that survive a round trip through a double.
  return Json::writeString(style, json) + "\n";
}

std::string to_json(const Report& report) {
  Json::Value json = report.explanation ? write_explanation(*report.explanation) : encode(report);
  json["schema"] = schema_version;
  for (const Side side : both_sides) json[name_of(side)] = encode(report.sources[side]);

  return json_text(json);
}

}  // namespace perfgate
