#include <fmt/format.h>
#include <json/json.h>

#include <algorithm>
#include <memory>

#include "archive/json_report.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace perfgate::archive {
namespace {

constexpr int deepest_nesting = 64;
constexpr const char* give_a_report = "give a whole file that 'perfgate ... --json FILE' wrote";

// A value, with what an error about it needs. A missing or null one reads as empty.
struct Field {
  const Json::Value* value;
  std::string name;
  std::ptrdiff_t offset;
  std::string_view document;
  std::string_view file;

  explicit operator bool() const { return !value->isNull(); }

  void require(bool holds, std::string_view what) const {
    if (holds) return;
    const auto line = 1 + std::count(document.begin(), document.begin() + offset, '\n');
    throw Error(fmt::format("{}:{}: {} should be {}", file, line, name, what), give_a_report);
  }

  [[nodiscard]] Field child(const Json::Value& json, std::string child_name) const {
    return {&json, std::move(child_name), std::max(offset, json.getOffsetStart()), document, file};
  }

  Field operator[](const std::string& key) const {
    require(value->isNull() || value->isObject(), "an object");
    return child((*value)[key], "'" + key + "'");
  }

  template <class Read>
  [[nodiscard]] auto each(Read read) const {
    require(value->isNull() || value->isArray(), "a list");
    std::vector<decltype(read(*this))> items;
    for (const auto& item : *value) items.push_back(read(child(item, name)));
    return items;
  }

  [[nodiscard]] std::string text() const {
    require(value->isNull() || value->isString(), "text");
    return value->asString();
  }

  [[nodiscard]] double number() const {
    require(value->isNumeric(), "a number");
    return value->asDouble();
  }

  [[nodiscard]] std::optional<double> optional_number() const {
    return *this ? std::optional(number()) : std::nullopt;
  }

  [[nodiscard]] std::uint64_t count() const {
    require(value->isNull() || value->isUInt64(), "a whole number");
    return value->asUInt64();
  }

  [[nodiscard]] bool flag() const {
    require(value->isNull() || value->isBool(), "true or false");
    return value->asBool();
  }

  template <class Enum>
  [[nodiscard]] Enum choice() const {
    const auto chosen = named<Enum>(text());
    require(chosen.has_value(), "one of " + join(names_of<Enum>(), ", "));
    return chosen.value_or(Enum{});
  }

  [[nodiscard]] std::vector<double> numbers() const {
    return each([](const Field& item) { return item.number(); });
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    return each([](const Field& item) { return item.text(); });
  }
};

std::optional<Interval> read_interval(const Field& json) {
  if (!json) return std::nullopt;
  const auto ends = json.numbers();
  json.require(ends.size() == 2, "two numbers");
  return Interval{ends[0], ends[1]};
}

Summary read_summary(const Field& json) {
  return {.median = json["median"].optional_number().value_or(0),
          .mean = json["mean"].optional_number().value_or(0),
          .min = json["min"].optional_number().value_or(0),
          .max = json["max"].optional_number().value_or(0),
          .stddev = json["stddev"].optional_number(),
          .standard_error = json["stderr"].optional_number(),
          .interval = read_interval(json["interval"]),
          .samples = json["samples"].numbers(),
          .dropped = json["dropped"].numbers(),
          .lockstep = json["lockstep"].numbers()};
}

Outcome usual_outcome(Verdict verdict) {
  if (verdict == Verdict::regressed) return Outcome::fail;
  return verdict == Verdict::error ? Outcome::error : Outcome::pass;
}

Result read_result(const Field& json) {
  Result result{.benchmark = json["benchmark"].text(),
                .metric = json["metric"].text(),
                .unit = json["unit"].text(),
                .verdict = json["verdict"].choice<Verdict>(),
                .change = json["change"].optional_number(),
                .interval = read_interval(json["interval"]),
                .threshold = json["threshold"].optional_number().value_or(0),
                .method = json["method"].text(),
                .schedule = json["schedule"].text(),
                .schedule_reason = json["schedule_reason"].text(),
                .seconds = json["seconds"].optional_number().value_or(0),
                .notes = json["notes"].texts(),
                .sides = {read_summary(json["base"]), read_summary(json["head"])}};
  if (const Field better = json["better"]) result.better = better.choice<Direction>();
  if (const Field action = json["action"]) result.action = action.choice<Action>();
  if (const Field statistic = json["statistic"]) result.statistic = statistic.choice<Statistic>();
  if (const Field limit = json["broken_limit"]) result.broken_limit = limit.text();
  if (const Field noise = json["noise"]) {
    result.noise = Sensitivity{noise["per_run"].number(), noise["per_pair"].number(),
                               noise["detectable"].number(), noise["threshold"].number()};
  }
  const Field outcome = json["outcome"];
  result.outcome = outcome ? outcome.choice<Outcome>() : usual_outcome(result.verdict);
  if (const Field error = json["error"]) {
    result.fault = Fault{error["kind"].choice<FaultKind>(), error["side"].choice<Side>(),
                         error["message"].text()};
  }
  return result;
}

Source read_source(const Field& json) {
  return {json["name"].text(), json["commit"].text(), json["subject"].text(),
          json["edited"].flag()};
}

Machine read_machine(const Field& json) {
  return {json["hostname"].text(),     json["cpu"].text(),    json["os"].text(),
          json["architecture"].text(), json["cores"].count(), json["memory"].count()};
}

Json::Value parse(std::string_view text, const std::string& file) {
  Json::CharReaderBuilder options;
  options["failIfExtra"] = true;
  options["stackLimit"] = deepest_nesting;
  Json::Value root;
  std::string complaint;
  try {
    const std::unique_ptr<Json::CharReader> reader(options.newCharReader());
    if (reader->parse(text.data(), text.data() + text.size(), &root, &complaint)) return root;
  } catch (const Json::Exception&) {
    complaint = fmt::format("it is nested more than {} deep", deepest_nesting);
  }
  auto lines = split(complaint, '\n');  // "* Line 1, Column 2", then the reason.
  lines.resize(2);
  throw Error(fmt::format("{} is not valid JSON: {} {}", quote(file),
                          lines[0].substr(lines[0].find_first_not_of("* ")), trim(lines[1])),
              give_a_report);
}

}  // namespace

Comparison from_json(std::string_view text, const std::string& file) {
  const Json::Value root = parse(text, file);
  const Field json{&root, "the report", 0, text, file};
  const std::uint64_t schema = json["schema"].count();
  json["schema"].require(schema > 0, "the report's format version");
  if (schema > schema_version) {
    throw Error(fmt::format("{} has schema {}, and this perfgate reads up to {}", quote(file),
                            schema, schema_version),
                "use a newer perfgate");
  }
  json["results"].require(static_cast<bool>(json["results"]), "a list");

  Comparison comparison{.verdict = json["verdict"].choice<Outcome>(),
                        .seed = json["seed"].count(),
                        .started = json["started"].text(),
                        .seconds = json["seconds"].optional_number().value_or(0),
                        .policy = json["policy"].text(),
                        .machine = read_machine(json["machine"]),
                        .sources = {read_source(json["base"]), read_source(json["head"])},
                        .identical = json["identical"].flag(),
                        .results = json["results"].each(read_result),
                        .notices = json["notices"].texts(),
                        .warnings = json["warnings"].texts()};
  if (const Field error = json["error"]) {
    comparison.problem = Problem{error["message"].text(), error["fix"].text()};
  }
  return comparison;
}

}  // namespace perfgate::archive
