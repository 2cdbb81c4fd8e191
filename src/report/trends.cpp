#include "report/trends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html/parts.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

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
  const auto size = step.size();
  std::string text = size ? format_change(*size) : "a step";
  if (trend.better) text += is_worse(trend, step) ? " (worse)" : " (better)";
  text += fmt::format(" at {:.10} {}", commit.id, printable_line(commit.subject));
  const std::string& previous = trend.points[step.index - 1].commit.id;
  if (commit.parent != previous) text += fmt::format(", or earlier since {:.10}", previous);
  return text;
}

// Never of no height, and never so low that 0.1% looks like a cliff.
Interval range_of(const Trend& trend) {
  const auto [low, high] = std::minmax_element(
      trend.points.begin(), trend.points.end(),
      [](const TrendPoint& a, const TrendPoint& b) { return a.value < b.value; });
  const double margin =
      std::max(0.02 * std::abs(high->value) + 1e-300 - (high->value - low->value), 0.0) / 2;
  return {low->value - margin, high->value + margin};
}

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

std::string history_summary(const History& history) {
  std::size_t steps = 0;
  for (const Trend& trend : history.trends) steps += trend.change_points.size();
  if (history.trends.empty())
    return "There is no trend, as there is no rolling run. Store some with 'perfgate record'.";
  return fmt::format("{} in {}.", count_of(steps, "change point"),
                     count_of(history.trends.size(), "trend"));
}

std::string trend_chart(const Trend& trend) {
  constexpr std::size_t most_dots = 300;
  const Interval range = range_of(trend);
  const auto& points = trend.points;
  const auto x_of = [&](std::size_t i) {
    return 100 + 780 * static_cast<double>(i) /
                     static_cast<double>(std::max<std::size_t>(points.size() - 1, 1));
  };
  const auto y_of = [&](double value) {
    return 165 - 140 * (value - range.low) / (range.high - range.low);
  };
  std::string svg =
      R"(<svg width="915" height="195" viewBox="0 0 915 195" role="img" aria-label="The figure by commit" font-size="12" fill="currentColor">)";
  for (const double level : {range.low, (range.low + range.high) / 2, range.high}) {
    svg += fmt::format(
        R"(<path d="M92 {:.0f}H888" stroke="currentColor" opacity=".15"/><text x="88" y="{:.0f}" text-anchor="end">{}</text>)",
        y_of(level), y_of(level) + 4, html_text(level_text(trend, level)));
  }
  svg += fmt::format(
      R"(<text x="100" y="188">{:.10}</text><text x="880" y="188" text-anchor="end">{:.10}</text>)",
      utc_time(points.front().commit.date), utc_time(points.back().commit.date));
  std::string line;
  for (std::size_t i = 0; i < points.size(); ++i) {
    line += fmt::format("{:.1f},{:.1f} ", x_of(i), y_of(points[i].value));
    if (points.size() > most_dots) continue;
    svg += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="{}"><title>{}</title></circle>)", x_of(i),
        y_of(points[i].value), base_colour,
        html_text(fmt::format("{:.10} {}: {}", points[i].commit.id, points[i].commit.subject,
                              level_text(trend, points[i].value))));
  }
  svg += fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" pointer-events="none"/>)",
                     line, base_colour);
  for (const ChangePoint& step : trend.change_points) {
    const auto size = step.size();
    svg += fmt::format(
        R"(<path d="M{0:.1f} 16V172" stroke="{1}" stroke-dasharray="3 3"/><text x="{0:.1f}" y="12" text-anchor="middle">{2}</text>)",
        x_of(step.index), head_colour, size ? format_change(*size) : "");
  }
  return svg + "</svg>";
}

}  // namespace

std::string to_terminal(const History& history) {
  std::string text;
  for (const Trend& trend : history.trends) {
    text += fmt::format("{}\n  {}  {}\n", trend_title(trend), sparkline(trend), span_text(trend));
    for (const ChangePoint& step : trend.change_points)
      text += fmt::format("  {}\n", step_text(trend, step));
    text += '\n';
  }
  return text + history_summary(history) + '\n';
}

std::string to_html(const History& history) {
  const std::string summary = history_summary(history);
  std::string body = "<h1>" + html_text(summary) + "</h1>\n";
  for (const Trend& trend : history.trends) {
    body +=
        fmt::format("<h2>{}</h2>\n<figure>{}<figcaption>{}</figcaption></figure>\n",
                    html_text(trend_title(trend)), trend_chart(trend), html_text(span_text(trend)));
    for (const ChangePoint& step : trend.change_points)
      body += paragraph(step_text(trend, step), is_worse(trend, step) ? "bad" : "");
  }
  return html_page("perfgate: " + summary, body);
}

}  // namespace perfgate::report
