#include "report/html/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/html/parts.hpp"

namespace perfgate::report {
namespace {

constexpr int plot_top = 20;
constexpr int plot_bottom = 160;
constexpr int plot_height = 184;

}  // namespace

// The labels stand in the figure's margin.
Plot::Plot(Interval range, const std::function<std::string(double)>& label_of) : range_(range) {
  for (const double value : {range.low, (range.low + range.high) / 2, range.high}) {
    svg_ += fmt::format(
        R"(<line x2="100%" y1="{0:.0f}" y2="{0:.0f}" stroke="currentColor" opacity=".15"/><text x="-8" y="{1:.0f}" text-anchor="end">{2}</text>)",
        y_of(value), y_of(value) + 4, html_text(label_of(value)));
  }
}

double Plot::y_of(double value) const {
  return plot_bottom - (plot_bottom - plot_top) * (value - range_.low) / (range_.high - range_.low);
}

void Plot::text(double x, double y, std::string_view words) {
  const char* const inner = x > 0.85 ? "end" : "middle";
  svg_ += fmt::format(R"(<text x="{:.1f}%" y="{:.0f}" text-anchor="{}">{}</text>)", 100 * x, y,
                      x < 0.1 ? "start" : inner, html_text(words));
}

void Plot::line(const std::vector<Point>& points, std::string_view colour, bool is_dashed) {
  std::string corners;
  for (const auto& [x, value] : points)
    corners += fmt::format("{:.0f},{:.0f} ", 1000 * x, y_of(value));
  svg_ += fmt::format(
      R"(<svg viewBox="0 0 1000 {}" preserveAspectRatio="none" overflow="visible" pointer-events="none"><polyline points="{}" fill="none" stroke="{}" vector-effect="non-scaling-stroke"{}/></svg>)",
      plot_height, corners, colour, is_dashed ? R"( stroke-dasharray="3 3")" : "");
}

void Plot::mark(Point point, Mark shape, std::string_view colour, std::string_view title) {
  constexpr auto paths = spelled("m-3 0a3 3 0 1 0 0-.1", "m-2-2h4v4h-4z", "m-4-4l8 8m0-8l-8 8");
  svg_ += fmt::format(
      R"(<svg x="{:.1f}%" y="{:.0f}" overflow="visible">{}<path d="{}" stroke="{}" fill="{}"/></svg>)",
      100 * point.x, y_of(point.value),
      title.empty() ? "" : "<title>" + html_text(title) + "</title>",
      paths.at(static_cast<std::size_t>(shape)), colour, shape == Mark::square ? colour : "none");
}

void Plot::level(double value, std::string_view name, bool is_dashed) {
  svg_ += fmt::format(
      R"(<line x2="100%" y1="{0:.0f}" y2="{0:.0f}" stroke="currentColor" opacity=".6"{1}/>)",
      y_of(value), is_dashed ? R"( stroke-dasharray="4 3")" : "");
  text(1, y_of(value) - 4, name);
}

void Plot::moment(double x, std::string_view name, std::string_view colour) {
  svg_ += fmt::format(
      R"(<line x1="{0:.1f}%" x2="{0:.1f}%" y1="16" y2="{1}" stroke="{2}" stroke-dasharray="3 3"/>)",
      100 * x, plot_bottom, colour);
  text(x, 12, name);
}

void Plot::bar(double x, double width, Interval values, std::string_view colour) {
  svg_ += fmt::format(R"(<rect x="{:.1f}%" width="{:.1f}%" y="{:.1f}" height="{:.1f}" fill="{}"/>)",
                      100 * x, 100 * width, y_of(values.high),
                      y_of(values.low) - y_of(values.high) - 1, colour);
}

void Plot::label_below(double x, std::string_view words) {
  text(x, plot_height - 6, words);
}

// Where styles are blocked, the two figures' own margins make room for the labels.
std::string Plot::figure(std::string_view caption) const {
  return fmt::format(
      R"(<figure><figure class="plot"><svg width="100%" height="{0}" overflow="visible" role="img" aria-label="{1}" font-size="12" fill="currentColor">{2}</svg></figure><figcaption>{1}</figcaption></figure>
)",
      plot_height, html_text(caption), svg_);
}

Interval range_around(const std::vector<double>& values) {
  const auto [low, high] = std::ranges::minmax(values);
  const double margin = high > low ? 0 : std::max(std::abs(high) / 20, 1e-12);
  return {low - margin, high + margin};
}

std::vector<Point> in_order(const std::vector<double>& values, std::size_t count, double width) {
  constexpr std::size_t most_stretches = 300;
  const auto stride = static_cast<std::ptrdiff_t>((count + most_stretches - 1) / most_stretches);
  std::vector<Point> points;
  const auto add = [&](auto place) {
    points.push_back({width * static_cast<double>(place - values.begin()) /
                          static_cast<double>(std::max<std::size_t>(count - 1, 1)),
                      *place});
  };
  for (auto first = values.begin(); first != values.end();) {
    const auto end = first + std::min(stride, values.end() - first);
    const auto [lowest, highest] = std::minmax_element(first, end);
    add(std::min(lowest, highest));
    if (lowest != highest) add(std::max(lowest, highest));
    first = end;
  }
  return points;
}

}  // namespace perfgate::report
