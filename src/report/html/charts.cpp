#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html/parts.hpp"
#include "report/html/plot.hpp"
#include "report/text/scaling.hpp"
#include "report/text/wording.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

constexpr std::size_t most_marks = 80;

std::string_view colour_of(Side side) {
  return side == Side::base ? base_colour : head_colour;
}

// Base has rings on a dashed line, and head squares on a whole one. The first `crossed` points are
// crosses.
void draw_side(Plot& plot, Side side, const std::vector<Point>& points, std::size_t crossed = 0) {
  plot.line(points, colour_of(side), side == Side::base);
  const Mark own = side == Side::base ? Mark::ring : Mark::square;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i < crossed || points.size() <= most_marks)
      plot.mark(points[i], i < crossed ? Mark::cross : own, colour_of(side));
  }
}

void draw_histogram(Plot& plot, Side side, const std::vector<double>& values, Interval range) {
  constexpr std::size_t bins = 15;
  const double step = (range.high - range.low) / bins;
  std::array<int, bins> counts{};
  for (const double value : values)
    ++counts.at(std::min(static_cast<std::size_t>((value - range.low) / step), bins - 1));
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const double low = range.low + step * static_cast<double>(bin);
    if (counts.at(bin) > 0)
      plot.bar(side == Side::base ? 0.8 : 0.91, 0.09 * counts.at(bin) / std::ranges::max(counts),
               {low, low + step}, colour_of(side));
  }
}

// Nodes are on a logarithmic scale, and figures start at 0.
std::string scaling_plot(const ScalingCurve& curve, Sides<double> ScalingPoint::*figure) {
  const bool is_value = figure == &ScalingPoint::value;
  double highest = 1e-300;
  for (const ScalingPoint& point : curve.points)
    highest = std::max({highest, (point.*figure).base, (point.*figure).head});
  const auto doublings = [&](const ScalingPoint& point) {
    return std::log2(static_cast<double>(point.nodes) /
                     static_cast<double>(curve.points.front().nodes));
  };
  Plot plot({0, highest}, [&](double level) {
    return is_value ? format_value(level, curve.unit, highest) : efficiency_text(level);
  });
  Sides<std::vector<Point>> lines;
  for (const ScalingPoint& point : curve.points) {
    const double x = doublings(point) / doublings(curve.points.back());
    plot.label_below(x, std::to_string(point.nodes));
    for (const Side side : both_sides) lines[side].push_back({x, (point.*figure)[side]});
  }
  for (const Side side : both_sides) draw_side(plot, side, lines[side]);
  return plot.figure((is_value ? curve.metric : "Parallel efficiency") +
                     " by the number of nodes: ○ base, dashed; ■ head.");
}

}  // namespace

std::string interval_chart(const Result& result) {
  if (!result.change) return "";
  constexpr double middle = 90;
  const double unit = result.threshold > 0 ? result.threshold : 0.01;
  // Linear near the threshold and logarithmic beyond, so that 2% and 200% can both be seen.
  const auto x_of = [&](double change) {
    return middle + std::clamp(19 * std::asinh(change / unit), 4 - middle, middle - 4);
  };
  std::string svg = fmt::format(
      R"(<svg width="180" height="18" aria-hidden="true" stroke="currentColor" fill="currentColor"><path d="M{} 0v18" opacity=".5"/>)",
      middle);
  if (result.better) {
    const bool rises = result.better == Direction::lower;
    const double limit = x_of(rises ? result.threshold : -result.threshold);
    svg += fmt::format(
        R"(<path d="M{0:.0f} 0H{1}v18H{0:.0f}z" stroke="none" opacity=".12"/><path d="M{0:.0f} 0v18" stroke-dasharray="2 2"/>)",
        limit, rises ? 2 * middle : 0);
  }
  if (result.interval) {
    svg +=
        fmt::format(R"(<path d="M{0:.1f} 5v8m0-4H{1:.1f}m0-4v8" stroke-width="1.5" fill="none"/>)",
                    x_of(result.interval->low), x_of(result.interval->high));
  }
  return svg + fmt::format(R"(<circle cx="{:.1f}" cy="9" r="2.5"/></svg>)", x_of(*result.change));
}

std::string pairs_chart(const Result& result) {
  const auto& [base, head] = result.sides;
  Sides<std::vector<double>> pairs{base.sharp, head.sharp};
  std::string kind = "that ran in lockstep";
  if (result.layouts) {
    pairs = result.layouts->values;
    kind = "with a fresh layout";
  } else if (head.sharp.empty() && result.method == "paired") {
    pairs = {base.samples, head.samples};
    kind = "of runs";
  }
  if (pairs.head.empty() || pairs.base.size() != pairs.head.size() ||
      std::ranges::min(pairs.base) <= 0)
    return "";

  std::vector<double> changes(pairs.head.size());
  std::ranges::transform(pairs.head, pairs.base, changes.begin(),
                         [](double now, double was) { return now / was - 1; });
  const double limit = result.as_loss(result.threshold);
  std::vector<double> shown = changes;
  shown.insert(shown.end(), {0, limit});
  Plot plot(range_around(shown), format_change);
  plot.level(0, "", false);
  if (result.better) plot.level(limit, "threshold", true);
  for (const Point& point : in_order(changes, changes.size(), 0.97))
    plot.mark(point, Mark::square, head_colour);
  plot.label_below(0, "pair 1");
  plot.label_below(0.97, fmt::format("pair {}", changes.size()));
  return plot.figure(fmt::format(
      "The change in each pair {}. These decide the verdict. The solid line is no change.", kind));
}

std::string runs_chart(const Result& result) {
  constexpr double width = 0.76;  // The rest is for the histograms.
  Sides<std::vector<double>> runs;
  std::vector<double> all;
  for (const Side side : both_sides) {
    const Summary& summary = result.sides[side];
    runs[side] = summary.dropped;
    runs[side].insert(runs[side].end(), summary.samples.begin(), summary.samples.end());
    all.insert(all.end(), runs[side].begin(), runs[side].end());
  }
  if (all.empty()) return "";
  const Interval range = range_around(all);
  const std::size_t count = std::max(runs.base.size(), runs.head.size());
  Plot plot(range, [&](double value) {
    return value_text(result, value, std::max(-range.low, range.high));
  });
  for (const Side side : both_sides) {
    const std::vector<Point> points = in_order(runs[side], count, width);
    draw_side(plot, side, points,
              points.size() == runs[side].size() ? result.sides[side].dropped.size() : 0);
    draw_histogram(plot, side, result.sides[side].samples, range);
  }
  plot.label_below(0, "run 1");
  plot.label_below(width, fmt::format("run {}", count));
  return plot.figure(fmt::format(
      "Each side's own runs in order, and their distributions: ○ base, n = {}; ■ head, n = {}.{}",
      result.sides.base.samples.size(), result.sides.head.samples.size(),
      result.sides.head.dropped.empty() ? "" : " × is a warm-up, and is not counted."));
}

std::string scaling_chart(const ScalingCurve& curve) {
  return scaling_plot(curve, &ScalingPoint::value) + scaling_plot(curve, &ScalingPoint::efficiency);
}

}  // namespace perfgate::report
