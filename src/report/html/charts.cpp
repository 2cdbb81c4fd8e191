#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html/parts.hpp"
#include "report/text/scaling.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

std::string_view colour_of(Side side) {
  return side == Side::base ? base_colour : head_colour;
}

constexpr std::size_t most_marks = 80;

using Points = std::vector<std::pair<double, double>>;  // Of x and y.

// Base has rings on a dashed line, and head squares on a whole one. The first `crossed` points are
// crosses, whether or not the line `has_marks`.
std::string side_line(Side side, const Points& points, bool has_marks, std::size_t crossed = 0) {
  std::string line;
  std::string marks;
  std::string crosses;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::string point = fmt::format("{:.0f} {:.0f}", points[i].first, points[i].second);
    line += (line.empty() ? "M" : "L") + point;
    if (i < crossed) {
      crosses += "M" + point + "m-4-4l8 8m0-8l-8 8";
    } else if (has_marks) {
      marks += "M" + point + (side == Side::base ? "m-3 0a3 3 0 1 0 0-.1" : "m-2-2h4v4h-4z");
    }
  }
  return fmt::format(
      R"(<g stroke="{}" fill="none"><path d="{}"{}/><path d="{}" fill="{}"/><path d="{}"/></g>)",
      colour_of(side), line, side == Side::base ? R"( stroke-dasharray="3 3")" : "", marks,
      side == Side::base ? "none" : colour_of(side), crosses);
}

// The plot of runs is on the left, then a histogram for each side. All share the vertical axis.
class RunsChart {
 public:
  RunsChart(const Sides<std::vector<double>>& values, const Sides<std::size_t>& dropped)
      : values_(values),
        dropped_(dropped),
        runs_(std::max(values.base.size(), values.head.size())) {
    for (const Side side : both_sides) {
      for (const double value : values[side]) {
        low_ = std::min(low_, value);
        high_ = std::max(high_, value);
      }
    }
    const double margin = high_ > low_ ? 0 : std::max(std::abs(high_) / 20, 1e-12);
    low_ -= margin;
    high_ += margin;
  }

  std::string draw(const std::string& unit) const {
    const double scale = std::max(std::abs(low_), std::abs(high_));
    std::string svg = grid_lines(
        left - 8, 895, {low_, high_}, [&](double value) { return y_of(value); },
        [&](double value) { return format_value(value, unit, scale); });
    svg += fmt::format(
        R"(<text x="{}" y="184">run 1</text><text x="{}" y="184" text-anchor="end">run {}</text>)",
        left, right, runs_);
    for (const Side side : both_sides) svg += runs_of(side) + histogram_of(side);
    return chart_of(900, 190, "The runs in order, and each side's distribution", svg);
  }

 private:
  static constexpr int left = 110;
  static constexpr int right = 640;
  static constexpr int top = 12;
  static constexpr int height = 150;

  [[nodiscard]] double share_of(double value) const { return (value - low_) / (high_ - low_); }
  [[nodiscard]] double y_of(double value) const { return top + height * (1 - share_of(value)); }

  // A dropped run is a cross.
  [[nodiscard]] std::string runs_of(Side side) const {
    constexpr std::size_t most_points = 300;
    const std::vector<double>& values = values_[side];
    const std::size_t stride = (runs_ + most_points - 1) / most_points;
    Points points;
    for (std::size_t run = 0; run < values.size(); run += stride) {
      const double x = left + (right - left) * static_cast<double>(run) /
                                  static_cast<double>(std::max<std::size_t>(runs_ - 1, 1));
      points.emplace_back(x, y_of(values[run]));
    }
    return side_line(side, points, runs_ <= most_marks, (dropped_[side] + stride - 1) / stride);
  }

  [[nodiscard]] std::string histogram_of(Side side) const {
    constexpr std::size_t bins = 15;
    constexpr double widest = 95;
    std::array<int, bins> counts{};
    for (std::size_t run = dropped_[side]; run < values_[side].size(); ++run) {
      const double share = share_of(values_[side][run]);
      if (share >= 0) ++counts.at(std::min(static_cast<std::size_t>(share * bins), bins - 1));
    }
    const int x = right + (side == Side::base ? 35 : 150);
    const int most = *std::max_element(counts.begin(), counts.end());
    std::string bars = fmt::format("M{} {}v{}", x, top, height);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      if (counts.at(bin) == 0) continue;
      bars += fmt::format("M{} {}h{:.0f}v8H{}", x, top + height - (bin + 1) * height / bins + 1,
                          widest * counts.at(bin) / most, x);
    }
    return fmt::format(
        R"(<path d="{}" stroke="{}" fill="{}"/><text x="{}" y="184">{} {}, n = {}</text>)", bars,
        colour_of(side), side == Side::base ? "none" : colour_of(side), x,
        side == Side::base ? "&#9675;" : "&#9632;", name_of(side),
        values_[side].size() - dropped_[side]);
  }

  const Sides<std::vector<double>>& values_;
  Sides<std::size_t> dropped_;
  std::size_t runs_;
  double low_ = largest_value;
  double high_ = -largest_value;
};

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
  svg += grid_lines(left, left + 320, {0, highest}, y_of, [&](double level) {
    return is_value ? format_value(level, curve.unit, highest) : efficiency_text(level);
  });
  Sides<Points> lines;
  for (const ScalingPoint& point : curve.points) {
    svg += fmt::format(R"(<text x="{:.0f}" y="198" text-anchor="middle">{}</text>)", x_of(point),
                       point.nodes);
    for (const Side side : both_sides)
      lines[side].emplace_back(x_of(point), y_of((point.*figure)[side]));
  }
  for (const Side side : both_sides)
    svg += side_line(side, lines[side], curve.points.size() <= most_marks);
  return svg;
}

}  // namespace

std::string chart_of(int width, int height, std::string_view label, std::string_view content) {
  return fmt::format(
      R"(<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" aria-label="{2}" font-size="12" fill="currentColor">{3}</svg>)",
      width, height, html_text(label), content);
}

std::string grid_lines(int left, int right, Interval range,
                       const std::function<double(double)>& y_of,
                       const std::function<std::string(double)>& label_of) {
  std::string svg;
  for (const double level : {range.low, (range.low + range.high) / 2, range.high}) {
    svg += fmt::format(
        R"(<path d="M{} {:.0f}H{}" stroke="currentColor" opacity=".15"/><text x="{}" y="{:.0f}" text-anchor="end">{}</text>)",
        left, y_of(level), right, left - 4, y_of(level) + 4, html_text(label_of(level)));
  }
  return svg;
}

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

std::string runs_chart(const Sides<std::vector<double>>& values, const Sides<std::size_t>& dropped,
                       const std::string& unit) {
  return values.base.empty() && values.head.empty() ? "" : RunsChart(values, dropped).draw(unit);
}

std::string scaling_chart(const ScalingCurve& curve) {
  return chart_of(900, 220, "Both sides by the number of nodes",
                  scaling_plot(curve, &ScalingPoint::value, 100) +
                      scaling_plot(curve, &ScalingPoint::efficiency, 540));
}

}  // namespace perfgate::report
