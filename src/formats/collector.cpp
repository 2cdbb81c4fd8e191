#include "formats/collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "util/error.hpp"

namespace perfgate::formats {

void Collector::fail(const std::string& cause, const std::string& fix) const {
  throw Error(fmt::format("{}:{}: {}", name_, line_number(text_, offset_), cause),
              fix.empty()
                  ? fmt::format("give the whole {} output, as it was written", results.format)
                  : fix);
}

bool Collector::is_unterminated() const {
  return text_.find('\n', offset_) == std::string_view::npos;
}

double Collector::number(std::string_view text) const {
  const auto value = parse_number(text);
  if (!value) fail(quote(text) + " should be a number, such as 1234.5");
  return *value;
}

Identity Collector::identify(std::string name, std::string context, const std::string& source) {
  Identity identity{std::move(name), std::move(context)};
  const auto [place, is_new] = sources_.try_emplace(identity);
  if (is_new) {
    if (trim(identity.name).empty()) fail("a benchmark has no name");
    // Cleaning up a name could make two different benchmarks one, so an unclean one is refused.
    if (const std::string full = identity.full(); printable(full) != full) {
      fail(fmt::format("the name {} holds control characters or is not UTF-8", quote(full)),
           "save the file as UTF-8");
    }
  }
  auto& sources = place->second;
  const std::size_t ordinal = sources.try_emplace(source, sources.size() + 1).first->second;
  if (ordinal > 1)
    identity.context += fmt::format("{}#{}", identity.context.empty() ? "" : " ", ordinal);
  return identity;
}

Identity Collector::identify_new(std::string name, std::string context) {
  return identify(std::move(name), std::move(context), std::to_string(++entries_));
}

void Collector::add(const Identity& identity, const Metric& metric, double value) {
  if (!std::isfinite(value)) {
    return add_absence(Absence::Kind::not_finite, identity, metric,
                       std::isnan(value) ? "NaN" : "infinite");
  }
  if (std::abs(value) > largest_value) {
    fail(fmt::format("a value is beyond the limit of {}", largest_value), "check the value");
  }
  const auto [place, is_new] =
      readings_.try_emplace({identity, metric.name}, results.readings.size());
  if (is_new) results.readings.push_back({identity, metric});
  Reading& reading = results.readings[place->second];
  if (reading.metric.unit != metric.unit) {
    fail(fmt::format("{} of {} is in {}, and earlier in {}", quote(metric.name),
                     quote(identity.name), quote(metric.unit), quote(reading.metric.unit)));
  }
  reading.values.push_back(value);
}

void Collector::add_absence(Absence::Kind kind, const Identity& identity, const Metric& metric,
                            std::string_view message) {
  constexpr std::size_t longest = 300;
  results.absences.push_back(
      {kind, identity, metric, printable_line(trim(message).substr(0, longest))});
}

void Collector::describe_machine(const std::string& key, std::string_view value) {
  if (!trim(value).empty()) results.machine[key] = trim(value);
}

const Metric& time_metric() {
  static const Metric time = make_metric("time", "s");
  return time;
}

Metric ungated(Metric metric, const std::string& reason) {
  metric.usual.action = Action::ignore;
  metric.usual.reason = "It " + reason + ", so it is not gated unless a rule names the metric.";
  return metric;
}

Metric warning_only(Metric metric) {
  metric.usual.action = Action::warn;
  return metric;
}

bool first_item_has(const JsonField& list, std::string_view key) {
  const auto items = list.is_list() ? list.items() : std::vector<JsonField>();
  return !items.empty() && items.front().has(key);
}

std::vector<std::string> parameters_of(const JsonField& object) {
  std::vector<std::string> parameters;
  for (const JsonField& each : object.members()) {
    parameters.push_back(fmt::format("{}={}", each.key(), each.spelling()));
  }
  std::sort(parameters.begin(), parameters.end());
  return parameters;
}

}  // namespace perfgate::formats
