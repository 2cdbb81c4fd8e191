#include "report/text/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "model/profile.hpp"
#include "report/text/wording.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

std::string change_or_dash(const Sides<double>& values) {
  const auto change = change_between(values);
  return change ? format_change(*change) : "-";
}

std::string region_change(const RegionChange& region) {
  if (region.only_on) return region.only_on == Side::head ? "new" : "removed";
  if (region.folded_on) return "in 'Other' on " + name_of(*region.folded_on) + ", if there";
  return change_or_dash(region.cost) + (region.within_noise ? ", within noise" : "");
}

std::string counters_text(const RegionChange& region) {
  // The same order whether or not they come from a saved report.
  std::map<std::string, std::string> parts;
  for (const auto& [name, unit, values] : region.counters) {
    const std::string base = format_value(values.base, unit);
    const std::string head = format_value(values.head, unit);
    std::string& part = parts[name == "calls" ? "" : name];
    if (region.only_on) {
      part = fmt::format("{} {}", name, region.only_on == Side::base ? base : head);
    } else if (base == head) {
      part = fmt::format("{} {} on both", name, base);
    } else {
      part = fmt::format("{} {} -> {}", name, base, head);
      if (values.base > 0) part += " (" + change_or_dash(values) + ")";
    }
  }
  return printable_line(join(values_in_order(parts), ", "));
}

std::string location_text(const RegionChange& region) {
  if (!region.location) return "";
  const auto& [file, line, touch] = *region.location;
  constexpr auto endings =
      spelled(", which this change did not touch",
              "; this change edits only other parts of that file", ", which this change touched");
  return printable_line(fmt::format("at {}:{}{}", file, line,
                                    touch ? endings.at(static_cast<std::size_t>(*touch)) : ""));
}

void add_region_lines(const Explanation& explanation, const std::vector<RegionChange>& regions,
                      const std::string& heading, std::size_t most, std::string& text) {
  if (regions.empty()) return;
  std::vector<Cells> rows{{"base", "head", "delta", "change", heading}};
  for (std::size_t i = 0; i < std::min(regions.size(), most); ++i) {
    constexpr std::size_t longest_name = 200;
    std::string& name = rows.emplace_back(region_cells(explanation, regions[i])).back();
    name = printable(shortened(name, longest_name));
    for (const std::string& detail : details_of(regions[i]))
      rows.push_back({"", "", "", "", "  " + detail});
  }
  text += "\n" + join(align_columns(rows, ">>>><"), "\n") + "\n";
}

}  // namespace

std::string total_line(const Explanation& explanation) {
  const auto& [base, head] = explanation.total;
  return printable_line(fmt::format(
      "Total {}: {} on base, {} on head, {}", explanation.metric,
      format_value(base, explanation.unit), format_value(head, explanation.unit),
      change_or_dash(explanation.total) + (explanation.is_within_noise ? ", within noise" : "")));
}

Cells region_cells(const Explanation& explanation, const RegionChange& region) {
  const auto amount = [&](double value) {
    return printable_line(format_value(value, explanation.unit));
  };
  const auto cost = [&](Side side) {
    if (region.only_on == other(side)) return std::string("-");
    return (region.folded_on == side ? "< " : "") + amount(region.cost[side]);
  };
  return {cost(Side::base), cost(Side::head),
          (region.delta() > 0 ? "+" : "") + amount(region.delta()), region_change(region),
          printable_line(region.name)};
}

std::vector<std::string> details_of(const RegionChange& region) {
  std::vector<std::string> details{
      location_text(region), region.replaces.empty() ? "" : "replaces " + quote(region.replaces),
      counters_text(region)};
  std::erase(details, "");
  return details;
}

std::string call_path_text(const Explanation& explanation) {
  if (explanation.slower.empty()) return "";
  std::vector<std::string> stack;
  std::vector<std::string> path;
  double most = 0;
  std::size_t paths = 0;
  for (const auto& [name, depth, cost] : explanation.flame) {
    stack.resize(depth);
    stack.push_back(bare_name(name));
    if (name != explanation.slower.front().name || cost.head <= cost.base) continue;
    if (std::ranges::count(stack, stack.back()) == 1) ++paths;  // Recursion is no new path.
    if (cost.head - cost.base > most) path.assign(stack.begin() + 1, stack.end());
    most = std::max(most, cost.head - cost.base);
  }
  if (path.size() < 2) return "";
  constexpr std::ptrdiff_t kept_at_each_end = 5;
  if (std::ssize(path) > 2 * kept_at_each_end + 1)
    path.insert(path.erase(path.begin() + kept_at_each_end, path.end() - kept_at_each_end), "...");
  return printable_line(fmt::format("Call path{}: {}",
                                    paths > 1 ? fmt::format(", the costliest of {}", paths) : "",
                                    join(path, " > ")));
}

std::vector<std::string> remarks_on(const Explanation& explanation) {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> remarks;
  for (const Side side : {Side::head, Side::base}) {
    std::vector<std::string> all = explanation.only[side];
    for (const auto* const list : {&explanation.slower, &explanation.faster}) {
      for (const RegionChange& region : *list) {
        if (!region.replaces.empty())
          std::erase(all, side == Side::base ? region.replaces : region.name);
      }
    }
    if (!all.empty())
      remarks.push_back(
          fmt::format("Only {} has {}.", name_of(side), first_few(quote_each(all), most_named)));
  }
  for (const std::string& note : explanation.notes) remarks.push_back(printable_line(note));
  return remarks;
}

std::string to_text(const Explanation& explanation, std::size_t most) {
  std::string text = total_line(explanation) + "\n";
  add_region_lines(explanation, explanation.slower, "slower, by exclusive cost", most, text);
  add_region_lines(explanation, explanation.faster, "faster, by exclusive cost", most, text);
  text += "\n";
  if (const std::string path = call_path_text(explanation); !path.empty()) text += path + "\n";
  for (const std::string& remark : remarks_on(explanation)) text += "Note: " + remark + "\n";
  return text + printable_line(explanation.suggestion) + "\n";
}

std::vector<const Result*> explained_results(const Report& report) {
  std::vector<const Result*> results = worst_first(report);
  std::erase_if(results, [](const Result* result) {
    return !result->explanation || result->explanation->flame.empty();
  });
  return results;
}

}  // namespace perfgate::report
