#include "report/trends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "stats/descriptive.hpp"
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

std::string size_text(const Trend& trend, const ChangePoint& step) {
  const auto size = step.size();
  if (size && (std::abs(*size) >= 0.001 || !trend.machine)) return format_change(*size);
  return (step.after > step.before ? "+" : "") + level_text(trend, step.after - step.before);
}

std::string step_text(const Trend& trend, const ChangePoint& step) {
  const CommitFacts& commit = trend.points[step.index].commit;
  const std::string& previous = trend.points[step.index - 1].commit.id;
  std::string text = size_text(trend, step);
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
      size_text(trend, step), trend.points[step.index].commit.id, kernel_text(trend, step));
}

Interval range_of(const Trend& trend) {
  constexpr double least_share = 0.2;  // Of the level.
  constexpr double least_jumps = 25;   // From one commit to the next, of the usual size.
  std::vector<double> jumps{0};
  Interval range{trend.points.front().value, trend.points.front().value};
  for (std::size_t i = 1; i < trend.points.size(); ++i) {
    const double value = trend.points[i].value;
    jumps.push_back(std::abs(value - trend.points[i - 1].value));
    range = {std::min(range.low, value), std::max(range.high, value)};
  }
  const double level = std::max(-range.low, range.high);
  const double least =
      std::max(least_share * level, std::min(least_jumps * stats::median(jumps), level)) + 1e-300;
  const double margin = std::max(least - (range.high - range.low), 0.0) / 2;
  return {range.low - margin, range.high + margin};
}

std::string history_summary(const History& history) {
  std::size_t steps = 0;
  std::size_t recent = 0;
  for (const Trend& trend : history.trends) {
    steps += trend.change_points.size();
    recent += trend.recent.size();
  }
  if (history.trends.empty())
    return "There is no trend, as there is no rolling run. Store some with 'perfgate record'.";
  return fmt::format("{} in {}{}.", count_of(steps, "change point"),
                     count_of(history.trends.size(), "trend"),
                     recent == 0 ? "" : ", and " + count_of(recent, "new step") + " to confirm");
}

std::string to_terminal(const History& history) {
  std::string text;
  for (const Trend& trend : history.trends) {
    text += fmt::format("{}\n  {}  {}\n", trend_title(trend), sparkline(trend), span_text(trend));
    for (const ChangePoint& step : trend.change_points)
      text += fmt::format("  {}\n", step_text(trend, step));
    for (const ChangePoint& step : trend.recent)
      text += fmt::format("  new: {}\n", step_text(trend, step));
    for (const ChangePoint& step : trend.refuted)
      text += fmt::format("  {}\n", refuted_text(trend, step));
    text += '\n';
  }
  return text + history_summary(history) + '\n';
}

}  // namespace perfgate::report
