#include "report/trends.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/html/parts.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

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
      grid_lines(92, 888, range, y_of, [&](double level) { return level_text(trend, level); });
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
  return chart_of(915, 195, "The figure by commit", svg);
}

}  // namespace

std::string to_html(const History& history) {
  const std::string summary = history_summary(history);
  std::string body = "<h1>" + html_text(summary) + "</h1>\n";
  for (const Trend& trend : history.trends) {
    body +=
        fmt::format("<h2>{}</h2>\n<figure>{}<figcaption>{}</figcaption></figure>\n",
                    html_text(trend_title(trend)), trend_chart(trend), html_text(span_text(trend)));
    for (const ChangePoint& step : trend.change_points)
      body += paragraph(step_text(trend, step), is_worse(trend, step) ? "bad" : "");
    for (const ChangePoint& step : trend.refuted) body += paragraph(refuted_text(trend, step), "");
  }
  return html_page("perfgate: " + summary, body);
}

}  // namespace perfgate::report
