#include "report/trends.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/html/parts.hpp"
#include "report/html/plot.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::report {
namespace {

struct Step {
  std::size_t number;  // Of its trend.
  const Trend* trend;
  const ChangePoint* point;
  bool is_recent;

  [[nodiscard]] const CommitFacts& commit() const { return trend->points[point->index].commit; }
  [[nodiscard]] std::string_view tone() const {
    if (!point->is_confirmed) return "unsure";
    return is_worse(*trend, *point) ? "bad" : "good";
  }
};

std::vector<Step> steps_of(const History& history, std::size_t number) {
  const Trend& trend = history.trends[number];
  std::vector<Step> steps;
  for (const auto* const list : {&trend.change_points, &trend.recent}) {
    for (const ChangePoint& point : *list)
      steps.push_back({number, &trend, &point, list == &trend.recent});
  }
  return steps;
}

std::string step_row(const Step& step) {
  const Trend& trend = *step.trend;
  const CommitFacts& commit = step.commit();
  std::string standing = step.point->is_confirmed ? "confirmed" : "not confirmed";
  if (step.is_recent) standing = "new, " + standing;
  if (trend.better) standing = (is_worse(trend, *step.point) ? "worse, " : "better, ") + standing;
  return fmt::format(
      R"(<tr><td class="text">{:.10}</td><td class="text name"><a href="#t{}">{}</a>{}</td>{}<td class="text"><code class="commit">{}</code></td><td class="text name">{}</td><td class="text {}">{}</td></tr>
)",
      utc_time(commit.date), step.number, html_text(trend.benchmark + " " + trend.metric),
      html_text(trend.machine ? " " + trend.pool : " (paired)"),
      number_cell(step.point->size(), size_text(trend, *step.point)),
      html_text(commit.id.substr(0, 10)), html_text(commit.subject), step.tone(), standing);
}

std::string steps_table(std::vector<Step> steps) {
  if (steps.empty()) return "";
  std::ranges::stable_sort(steps, std::greater(), [](const Step& step) {
    return std::tuple(step.commit().date, step.commit().depth, step.point->index);
  });
  std::string rows;
  for (const Step& step : steps) rows += step_row(step);
  return table_of("steps", {"<date", "<trend", "step", "<commit", "<subject", "<standing"}, rows,
                  "Newest first. A step that is not confirmed may be the machine's doing, or lie a "
                  "commit or two away. "
                  "A new one has not yet lasted three commits.");
}

std::string trend_chart(const Trend& trend, const std::vector<Step>& steps) {
  constexpr std::size_t most_dots = 300;
  constexpr double room_for_a_label = 0.2;
  const std::vector<double> values = transformed(trend.points, &TrendPoint::value);
  const std::vector<Point> points = in_order(values, values.size());
  Plot plot(range_of(trend), [&](double level) { return level_text(trend, level); });
  plot.line(points, base_colour);
  for (std::size_t i = 0; i < values.size() && values.size() <= most_dots; ++i) {
    const CommitFacts& commit = trend.points[i].commit;
    plot.mark(
        points[i], Mark::square, base_colour,
        fmt::format("{:.10} {}: {}", commit.id, commit.subject, level_text(trend, values[i])));
  }
  double last_label = -1;
  for (const Step& step : steps) {
    const double x =
        static_cast<double>(step.point->index) / static_cast<double>(values.size() - 1);
    const bool has_room = x > last_label + room_for_a_label;
    plot.moment(x, has_room ? size_text(trend, *step.point) : "", head_colour);
    if (has_room) last_label = x;
  }
  plot.label_below(0, utc_time(trend.points.front().commit.date).substr(0, 10));
  plot.label_below(1, utc_time(trend.points.back().commit.date).substr(0, 10));
  return plot.figure(span_text(trend));
}

}  // namespace

std::string to_html(const History& history) {
  std::vector<Step> all;
  std::string charts;
  for (std::size_t number = 0; number < history.trends.size(); ++number) {
    const Trend& trend = history.trends[number];
    const std::vector<Step> steps = steps_of(history, number);
    append(all, steps);
    charts += fmt::format("<section id=\"t{}\"><h2>{}</h2>\n{}", number,
                          html_text(trend_title(trend)), trend_chart(trend, steps));
    for (const Step& step : steps) charts += paragraph(step_text(trend, *step.point), step.tone());
    for (const ChangePoint& step : trend.refuted) charts += paragraph(refuted_text(trend, step));
    charts += "</section>\n";
  }
  const std::string summary = history_summary(history);
  return html_page("perfgate: " + summary,
                   "<h1>" + html_text(summary) + "</h1>\n" + steps_table(std::move(all)) + charts);
}

}  // namespace perfgate::report
