#include "report/trends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

std::string sparkline(const Trend& trend) {
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const std::size_t count = trend.points.size();
  const std::size_t width = std::min<std::size_t>(count, 50);
  const auto [low, high] = range_of(trend);
  std::string line;
  for (std::size_t column = 0; column < width; ++column) {
    const std::size_t first = column * count / width;
    const std::size_t end = (column + 1) * count / width;
    double height = 0;
    for (std::size_t i = first; i < end; ++i)
      height += (trend.points[i].value - low) / (high - low);
    line += bars.at(
        static_cast<std::size_t>(std::lround(7 * height / static_cast<double>(end - first))));
  }
  return line;
}

std::string size_text(const ChangePoint& step) {
  const auto size = step.size();
  return size ? format_change(*size) : "a step";
}

std::string kernel_text(const Trend& trend, const ChangePoint& step) {
  const std::string& now = trend.points[step.index].os;
  return now == trend.points[step.index - 1].os
             ? ""
             : ", where the kernel became " + printable_line(now);
}

}  // namespace

std::string trend_title(const Trend& trend) {
  std::string where = "chained from paired runs";
  if (const auto& machine = trend.machine) {
    where = fmt::format("on {}{}, {}, {} GiB, {}", trend.pool.empty() ? "" : trend.pool + ": ",
                        machine->cpu, count_of(machine->cores, "core"), machine->memory >> 30U,
                        machine->os);
  }
  return printable_line(fmt::format("{} {}, {}", trend.benchmark, trend.metric, where));
}

std::string level_text(const Trend& trend, double value) {
  return trend.machine ? printable_line(format_value(value, trend.unit)) : format_change(value - 1);
}

std::string span_text(const Trend& trend) {
  const auto& points = trend.points;
  std::string text =
      fmt::format("{}, from {} to {}", count_of(points.size(), "commit"),
                  level_text(trend, points.front().value), level_text(trend, points.back().value));
  if (trend.gaps > 0)
    text += fmt::format("; what happened in {} is not counted", count_of(trend.gaps, "gap"));
  return text;
}

bool is_worse(const Trend& trend, const ChangePoint& step) {
  return trend.better && (step.after > step.before) == (trend.better == Direction::lower);
}

std::string step_text(const Trend& trend, const ChangePoint& step) {
  const CommitFacts& commit = trend.points[step.index].commit;
  const std::string& previous = trend.points[step.index - 1].commit.id;
  std::string text = size_text(step);
  if (trend.better) text += is_worse(trend, step) ? " (worse)" : " (better)";
  if (!step.is_confirmed) {
    text += fmt::format(" near {:.10}{}, and not confirmed", commit.id, kernel_text(trend, step));
    if (step.untested.empty()) return text + ": paired runs could not settle it";
    return text + fmt::format("; to test it, run 'perfgate record {:.10}..{:.10}' there", previous,
                              commit.id);
  }
  text += fmt::format(" at {:.10} {}", commit.id, printable_line(commit.subject));
  if (commit.parent != previous) text += fmt::format(", or earlier since {:.10}", previous);
  return text;
}

std::string refuted_text(const Trend& trend, const ChangePoint& step) {
  return fmt::format(
      "The figures move by {} near {:.10}{}, but paired runs find no such change in any commit "
      "there.",
      size_text(step), trend.points[step.index].commit.id, kernel_text(trend, step));
}

Interval range_of(const Trend& trend) {
  const auto [low, high] = std::minmax_element(
      trend.points.begin(), trend.points.end(),
      [](const TrendPoint& a, const TrendPoint& b) { return a.value < b.value; });
  const double margin =
      std::max(0.02 * std::abs(high->value) + 1e-300 - (high->value - low->value), 0.0) / 2;
  return {low->value - margin, high->value + margin};
}

std::string history_summary(const History& history) {
  std::size_t steps = 0;
  for (const Trend& trend : history.trends) steps += trend.change_points.size();
  if (history.trends.empty())
    return "There is no trend, as there is no rolling run. Store some with 'perfgate record'.";
  return fmt::format("{} in {}.", count_of(steps, "change point"),
                     count_of(history.trends.size(), "trend"));
}

std::string to_terminal(const History& history) {
  std::string text;
  for (const Trend& trend : history.trends) {
    text += fmt::format("{}\n  {}  {}\n", trend_title(trend), sparkline(trend), span_text(trend));
    for (const ChangePoint& step : trend.change_points)
      text += fmt::format("  {}\n", step_text(trend, step));
    for (const ChangePoint& step : trend.refuted)
      text += fmt::format("  {}\n", refuted_text(trend, step));
    text += '\n';
  }
  return text + history_summary(history) + '\n';
}

}  // namespace perfgate::report
