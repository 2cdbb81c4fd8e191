#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "model/profile.hpp"
#include "report/html/parts.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

// flame.js lays the graph out again for the page's own width, with these same measures.
constexpr double graph_width = 1150;
constexpr std::size_t row_height = 19;
constexpr double letter_width = 7.3;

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

// The fullest that fits. A name may lose its start, and a figure is whole or absent.
std::string label_for(const std::string& name, const std::string& change, double width) {
  constexpr std::size_t fewest_letters = 4;
  const auto room = static_cast<std::size_t>(std::max(width - 6, 0.0) / letter_width);
  const std::string bare = bare_name(name);
  for (const std::string& ending : {change.empty() ? "" : " " + change, std::string()}) {
    const std::size_t left = room - std::min(room, ending.size());
    if (name.size() <= left) return name + ending;
    if (bare.size() <= left) return bare + ending;
    if (left >= fewest_letters)
      return "…" + printable(bare.substr(bare.size() - left + 1)) + ending;
  }
  return "";
}

// `moved` is how much its function did, under all its callers.
std::string flame_box(const FlameFrame& frame, double moved, double x, double width,
                      const Explanation& explanation) {
  constexpr double least_marked = 0.01;  // Of base's total, like the regions.
  const auto& [base, head] = frame.cost;
  const double delta = head - base;
  const bool marked = delta != 0 && std::max(std::abs(delta), delta > 0 ? moved : -moved) >
                                        least_marked * explanation.total.base;
  const double strength = std::min(2 * std::abs(delta) / std::max(base, head), 1.0);
  const auto change = change_between(frame.cost);
  const std::string change_text = change ? format_change(*change) : "new";
  const std::string_view colour = delta > 0 ? head_colour : base_colour;
  const std::string_view direction = delta > 0 ? "▲ " : "▼ ";
  const std::string_view arrow = marked ? direction : "";
  const std::string shown_change = marked ? change_text : "";
  const double pixels = graph_width * width;

  return fmt::format(
      R"(<svg x="{:.1f}" y="{}" width="{:.1f}" height="18" data-x="{:.7f}" data-width="{:.7f}" data-function="{}" data-bare="{}" data-arrow="{}" data-change="{}"><title>{}: {} on base, {} on head, {}</title><rect width="100%" height="18" fill="{}" fill-opacity="{:.2f}"/><text x="3" y="13">{}{}</text></svg>)",
      graph_width * x, frame.depth * row_height, std::max(pixels - 1, 0.5), x, width,
      html_text(frame.name), html_text(bare_name(frame.name)), arrow, shown_change,
      html_text(frame.name), html_text(format_value(base, explanation.unit)),
      html_text(format_value(head, explanation.unit)), change_text, marked ? colour : "#888",
      marked ? 0.2 + 0.5 * strength : 0.2, pixels > 2 * letter_width ? arrow : "",
      html_text(label_for(frame.name, shown_change, pixels - (marked ? 2 * letter_width : 0))));
}

}  // namespace

std::string flame_graph(const Explanation& explanation) {
  const std::vector<FlameFrame>& flame = explanation.flame;
  const std::vector<double> widths = widths_of(flame);
  if (flame.size() < 2 || widths.front() <= 0) return "";
  std::map<std::string, double> moved;
  for (const auto* const list : {&explanation.slower, &explanation.faster}) {
    for (const RegionChange& region : *list)
      moved[region.name] = region.within_noise ? 0 : region.delta();
  }
  std::string boxes;
  std::vector<double> next_x(flame.size() + 1);  // By depth.
  std::size_t rows = 0;
  for (std::size_t i = 0; i < flame.size(); ++i) {
    const std::size_t depth = flame[i].depth;
    const double width = widths[i] / widths.front();
    boxes += flame_box(flame[i], moved[flame[i].name], next_x[depth], width, explanation);
    next_x[depth + 1] = next_x[depth];
    next_x[depth] += width;
    rows = std::max(rows, depth + 1);
  }
  const bool lacks_the_cause =
      !explanation.slower.empty() && std::ranges::none_of(flame, [&](const FlameFrame& frame) {
        return explanation.slower.front().name.starts_with(frame.name);
      });
  return fmt::format(
      R"(<figure class="flame"><p hidden><input type="search" placeholder="Find a function" aria-label="Find a function"><button type="button">Zoom out</button> <output></output></p><p class="detail" aria-live="polite" hidden>Click a box or press Enter to zoom, use the arrow keys to move, and press Escape to zoom out.</p><div class="wide"><svg width="{}" height="{}" font-size="12" font-family="monospace" fill="currentColor">{}</svg></div><figcaption>Differential flame graph, by inclusive cost: callees are below their caller. &#9650; grew and &#9660; shrank by over 1% of the total, there or under all its callers together.{}</figcaption></figure>)",
      graph_width, rows * row_height, boxes,
      lacks_the_cause
          ? " The function that grew most is called from too many or too deep places to be drawn."
          : "");
}

}  // namespace perfgate::report
