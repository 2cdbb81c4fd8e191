#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/html/parts.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

constexpr double graph_width = 1150;
constexpr std::size_t row_height = 19;

// As wide as its larger side, so that removed code shows too, and wide enough for its callees.
std::vector<double> widths_of(const std::vector<FlameFrame>& flame) {
  std::vector<double> widths(flame.size());
  std::vector<double> callees(flame.size() + 1);  // By depth.
  for (std::size_t i = flame.size(); i-- > 0;) {
    const auto& [name, depth, cost] = flame[i];
    widths[i] = std::max({cost.base, cost.head, std::exchange(callees[depth + 1], 0)});
    callees[depth] += widths[i];
  }
  return widths;
}

std::string flame_box(const FlameFrame& frame, double x, double width,
                      const Explanation& explanation) {
  constexpr double least_marked = 0.01;  // Of base's total, like the regions.
  constexpr double narrowest_label = 16;
  const auto& [base, head] = frame.cost;
  const double delta = head - base;
  const bool marked = std::abs(delta) > least_marked * explanation.total.base;
  const double strength = std::min(2 * std::abs(delta) / std::max(base, head), 1.0);
  const auto change = change_between(frame.cost);
  const std::string change_text = change ? format_change(*change) : "new";
  const std::string_view colour = delta > 0 ? head_colour : base_colour;
  const std::string name = html_text(frame.name);

  std::string box = fmt::format(
      R"(<svg x="{:.1f}" y="{}" width="{:.1f}" height="18"><title>{}: {} on base, {} on head, {}</title><rect width="100%" height="18" fill="{}" fill-opacity="{:.2f}"/>)",
      x, frame.depth * row_height, std::max(width - 1, 0.5), name,
      html_text(format_value(base, explanation.unit)),
      html_text(format_value(head, explanation.unit)), change_text, marked ? colour : "#888",
      marked ? 0.2 + 0.5 * strength : 0.2);
  if (width >= narrowest_label) {
    const std::string_view arrow = delta > 0 ? "&#9650; " : "&#9660; ";
    box += fmt::format(R"(<text x="3" y="13">{}{} {}</text>)", marked ? arrow : "", name,
                       marked ? change_text : "");
  }
  return box + "</svg>";
}

}  // namespace

std::string flame_graph(const Explanation& explanation) {
  const std::vector<FlameFrame>& flame = explanation.flame;
  const std::vector<double> widths = widths_of(flame);
  if (flame.size() < 2 || widths.front() <= 0) return "";
  std::string boxes;
  std::vector<double> next_x(flame.size() + 1);  // By depth.
  std::size_t rows = 0;
  for (std::size_t i = 0; i < flame.size(); ++i) {
    const std::size_t depth = flame[i].depth;
    const double width = graph_width * widths[i] / widths.front();
    boxes += flame_box(flame[i], next_x[depth], width, explanation);
    next_x[depth + 1] = next_x[depth];
    next_x[depth] += width;
    rows = std::max(rows, depth + 1);
  }
  return fmt::format(
      R"(<figure class="flame"><svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-size="12" fill="currentColor">{2}</svg><figcaption>Differential flame graph, by inclusive cost: callees are below their caller. &#9650; grew and &#9660; shrank by over 1% of the total, noise included.</figcaption></figure>)",
      graph_width, rows * row_height, boxes);
}

}  // namespace perfgate::report
