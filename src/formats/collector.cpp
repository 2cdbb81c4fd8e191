#include "formats/collector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/expression.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/secrets.hpp"

namespace perfgate::formats {

void Collector::begin(Stream& stream, std::string_view format, bool is_json) {
  stream_ = &stream;
  format_ = format;
  is_json_ = is_json;
  turn_ = std::to_string(turns_.try_emplace({stream_, format_}, turns_.size()).first->second) + " ";
  line_ = {};
  offset_ = 0;
  settings_ = {};
}

bool Collector::end() {
  if (taken_.empty()) return false;
  std::ranges::sort(taken_);
  const std::string_view whole = text();
  const std::string mark = std::string(taken_line) + "\n";
  std::string left;
  std::size_t done = 0;
  for (const auto& [first, last] : std::exchange(taken_, {})) {
    if (last <= done) continue;
    const std::size_t start = std::max(first, done);
    left += whole.substr(done, start - done);
    const std::string_view part = whole.substr(start, last - start);
    for (auto lines = std::ranges::count(part, '\n'); lines > 0; --lines) left += mark;
    if (!part.ends_with('\n')) left += taken_line;
    done = last;
  }
  stream_->text = left.append(whole.substr(done));
  return true;
}

void Collector::take_line() {
  if (line_.empty()) return;
  const auto start = static_cast<std::size_t>(line_.data() - text().data());
  const std::size_t end = std::min(start + line_.size() + 1, text().size());
  if (!taken_.empty() && taken_.back().first <= start && start <= taken_.back().second) {
    taken_.back().second = std::max(taken_.back().second, end);
  } else {
    take(start, end);
  }
}

std::string Collector::place() const {
  return fmt::format(
      "{}:{}", document.name,
      std::min(stream_->lines_before + line_number(text(), offset_), stream_->last_line));
}

Problem Collector::problem(const std::string& cause, const std::string& fix) const {
  return {place() + ": " + cause,
          fix.empty() ? fmt::format("give the whole {} output, as it was written", format_) : fix};
}

void Collector::fail(const std::string& cause, const std::string& fix) const {
  throw Error(problem(cause, fix));
}

void Collector::report(const std::string& cause, const std::string& fix) {
  add_unread(problem(cause, fix));
}

void Collector::add_unread(const Problem& problem) {
  constexpr std::size_t most = 100;
  if (results.unread.size() >= most) throw Error(results.unread.front());
  take_line();
  results.unread.push_back(problem);
}

bool Collector::is_unterminated() const {
  return text().find('\n', offset_) == std::string_view::npos;
}

double Collector::number(std::string_view text) const {
  const auto value = parse_number(text);
  if (!value) fail(quote(text) + " should be a number, such as 1234.5");
  return *value;
}

double Collector::figure(std::string_view text, const Metric& metric) const {
  static const Expression infinite("(?i)[-+]?inf(inity)?");
  static const Expression no_number("(?i)[-+]?nan|n/?a|null|none|#(n/a|div/0!|num!|value!)");
  if (const auto value = parse_number(text)) return *value;
  if (infinite.matches(text)) return std::numeric_limits<double>::infinity();
  if (no_number.matches(text) || !is_gated(metric)) return std::nan("");
  fail(quote(text) + " should be a number",
       "write it as 1234.5, with no thousands separator and no unit");
}

Identity Collector::identify(std::string name, std::string context, const std::string& source) {
  Identity identity{std::move(name), std::move(context)};
  auto place = sources_.find(identity);
  if (place == sources_.end()) {
    if (trim(identity.name).empty()) fail("a benchmark has no name");
    if (!is_plain_ascii(identity.name) || !is_plain_ascii(identity.context)) {
      identity = {with_controls_escaped(identity.name), with_controls_escaped(identity.context)};
      // Cleaning it up could make two different benchmarks one.
      if (const std::string full = identity.full(); clean_text(full) != full)
        fail(fmt::format("the name {} is not UTF-8", quote(full)), "save the file as UTF-8");
    }
    place = sources_.try_emplace(identity).first;
  }
  auto& sources = place->second;
  const std::size_t ordinal = sources.try_emplace(turn_ + source, sources.size() + 1).first->second;
  if (ordinal == 1) return identity;
  return ordinals_.emplace(numbered(std::move(identity), ordinal), ordinal).first->first;
}

Identity Collector::identify_new(std::string name, std::string context) {
  return identify(std::move(name), std::move(context), std::to_string(++entries_));
}

bool Collector::json_gave(std::string_view format, const std::string& name) const {
  const auto names = names_in_json_.find(format);
  return names != names_in_json_.end() && names->second.contains(name);
}

void Collector::note_find(const Identity& identity) {
  if (is_json_) names_in_json_[format_].insert(identity.name);
  if (std::ranges::count(finds, format_, &Find::format) == 0)
    finds.push_back({format_, place(), identity.name});
}

void Collector::set_settings(const Settings& settings) {
  const auto [place, is_new] = all_settings_.try_emplace(settings);
  if (is_new)
    place->second = {std::make_shared<const Settings>(settings), fmt::format("\n{}", ++entries_)};
  settings_ = place->second;
}

Reading* Collector::add(const Identity& identity, const Metric& metric, double value) {
  take_line();
  // A harness may print its results, and write them as JSON too.
  if (!is_json_ && json_gave(format_, identity.name)) return nullptr;
  const auto leave_out = [&](const std::string& what) -> Reading* {
    add_absence(Absence::Kind::not_finite, identity, metric, what);
    return nullptr;
  };
  if (!std::isfinite(value)) return leave_out(std::isnan(value) ? "NaN" : "infinite");
  if (std::abs(value) > largest_value) {
    const std::string what = fmt::format("beyond the limit of {}", largest_value);
    if (is_gated(metric)) fail("a value is " + what, "check the value");
    return leave_out(what);
  }
  const auto [place, is_new] =
      readings_.try_emplace({identity, metric.name + settings_.second}, results.readings.size());
  if (is_new) {
    note_find(identity);
    results.readings.push_back(
        {identity, metric, {}, "", value_at(ordinals_, identity, 1), settings_.first});
    std::string& name = results.readings.back().metric.name;
    if (!is_plain_ascii(name)) name = clean_text(with_controls_escaped(name));
  }
  Reading& reading = results.readings[place->second];
  if (reading.metric.unit != metric.unit) {
    if (!is_gated(metric) && !is_gated(reading.metric)) return leave_out("in another unit");
    fail(fmt::format("{} of {} is in {}, and earlier in {}", quote(metric.name),
                     quote(identity.name), quote(metric.unit), quote(reading.metric.unit)),
         "give different quantities different names");
  }
  reading.values.push_back(value);
  reading.iterations = iterations;
  return &reading;
}

void Collector::add_absence(Absence::Kind kind, const Identity& identity, const Metric& metric,
                            std::string_view message, const std::string& fix) {
  constexpr std::size_t longest = 300;
  take_line();
  if (kind != Absence::Kind::ignored) note_find(identity);
  results.absences.push_back({kind, identity, metric,
                              masked_output(clean_line(trim(message).substr(0, longest))), fix,
                              value_at(ordinals_, identity, 1)});
}

void Collector::describe_machine(const std::string& key, std::string_view value) {
  if (!trim(value).empty()) results.machine[key] = trim(value);
}

const Metric& time_metric() {
  static const Metric time = make_metric("time", "s");
  return time;
}

const Metric& net_time_metric() {
  constexpr double cycle = 0.3e-9;
  static const Metric time{"time", "s", Direction::lower, false, {.min_change = cycle}};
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

Metric in_steps_of(double step, Metric metric) {
  metric.usual.min_change = 1.5 * step;
  return metric;
}

bool is_gated(const Metric& metric) {
  return metric.better && metric.usual.action == Action::fail;
}

double number_or_nan(const JsonField& figure) {
  return figure.is_number() ? figure.number() : std::nan("");
}

bool first_item_has(const JsonField& list, std::string_view key) {
  const auto items = list.is_list() ? list.items() : std::vector<JsonField>();
  return !items.empty() && items.front().has(key);
}

std::vector<std::string> parameters_of(const JsonField& object) {
  auto parameters = transformed(object.members(), [](const JsonField& each) {
    return fmt::format("{}={}", each.key(), each.spelling());
  });
  std::ranges::sort(parameters);
  return parameters;
}

}  // namespace perfgate::formats
