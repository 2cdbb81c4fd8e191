#include "report/text/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/html/parts.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

std::string percent(double fraction) {
  return fmt::format("{:.0f}%", 100 * fraction);
}

// Nodes are on a logarithmic scale, and figures start at 0.
std::string scaling_plot(const ScalingCurve& curve, Sides<double> ScalingPoint::*figure, int left) {
  const bool is_value = figure == &ScalingPoint::value;
  double highest = 1e-300;
  for (const ScalingPoint& point : curve.points)
    highest = std::max({highest, (point.*figure).base, (point.*figure).head});
  const auto doublings = [&](const ScalingPoint& point) {
    return std::log2(static_cast<double>(point.nodes) /
                     static_cast<double>(curve.points.front().nodes));
  };
  const auto x_of = [&](const ScalingPoint& point) {
    return left + 10 + 300 * doublings(point) / doublings(curve.points.back());
  };
  const auto y_of = [&](double value) { return 180 - 150 * value / highest; };

  std::string svg = fmt::format(
      R"(<text x="{}" y="14">{}</text><text x="{}" y="214" text-anchor="middle">nodes</text>)",
      left, is_value ? html_text(curve.metric) : "parallel efficiency", left + 160);
  for (const double level : {0.0, highest / 2, highest}) {
    svg += fmt::format(
        R"(<path d="M{} {:.0f}h320" stroke="currentColor" opacity=".15"/><text x="{}" y="{:.0f}" text-anchor="end">{}</text>)",
        left, y_of(level), left - 4, y_of(level) + 4,
        is_value ? html_text(format_value(level, curve.unit, highest)) : percent(level));
  }
  Sides<std::vector<std::pair<double, double>>> lines;
  for (const ScalingPoint& point : curve.points) {
    svg += fmt::format(R"(<text x="{:.0f}" y="198" text-anchor="middle">{}</text>)", x_of(point),
                       point.nodes);
    for (const Side side : both_sides)
      lines[side].emplace_back(x_of(point), y_of((point.*figure)[side]));
  }
  return svg + side_line(Side::base, lines.base) + side_line(Side::head, lines.head);
}

}  // namespace

std::string scaling_title(const ScalingCurve& curve) {
  return printable_line(fmt::format("{} scaling of {}: {}", curve.weak ? "Weak" : "Strong",
                                    quote(curve.benchmark), curve.metric));
}

std::vector<Cells> scaling_rows(const ScalingCurve& curve) {
  std::vector<Cells> rows{{"nodes", "base", "head", "base efficiency", "head efficiency"}};
  for (const ScalingPoint& point : curve.points) {
    const auto value = [&](Side side) {
      return printable_line(
          format_value(point.value[side], curve.unit, curve.points.front().value.base));
    };
    rows.push_back({std::to_string(point.nodes), value(Side::base), value(Side::head),
                    percent(point.efficiency.base), percent(point.efficiency.head)});
  }
  return rows;
}

std::string scaling_chart(const ScalingCurve& curve) {
  return R"(<svg width="900" height="220" viewBox="0 0 900 220" role="img" aria-label="Both sides by the number of nodes" font-size="12" fill="currentColor">)" +
         scaling_plot(curve, &ScalingPoint::value, 100) +
         scaling_plot(curve, &ScalingPoint::efficiency, 540) + "</svg>";
}

}  // namespace perfgate::report
