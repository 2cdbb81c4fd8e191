#include "model/json/explanation.hpp"

#include <cmath>

namespace perfgate {
namespace {

JsonValue write_both(const Sides<double>& values) {
  JsonValue json;
  for (const Side side : both_sides) json[name_of(side)] = values[side];
  return json;
}

JsonValue write_change(const Sides<double>& values) {
  JsonValue json = write_both(values);
  const auto change = change_between(values);
  json["change"] = change ? JsonValue(*change) : JsonValue();
  return json;
}

JsonValue write_texts(const std::vector<std::string>& texts) {
  JsonValue list = JsonValue::List();
  for (const std::string& text : texts) list.append(printable(text));
  return list;
}

JsonValue write_regions(const std::vector<RegionChange>& regions) {
  JsonValue list = JsonValue::List();
  for (const RegionChange& region : regions) {
    JsonValue& json = list.append(write_change(region.cost));
    json["name"] = printable(region.name);
    json["delta"] = region.delta();
    if (region.only_on) json["only_on"] = name_of(*region.only_on);
    if (region.folded_on) json["folded_on"] = name_of(*region.folded_on);
    if (region.within_noise) json["within_noise"] = true;
    JsonValue& counters = json["counters"] = JsonValue::Object();
    for (const auto& [name, unit, values] : region.counters) {
      counters[printable(name)] = write_change(values);
      counters[printable(name)]["unit"] = printable(unit);
    }
  }
  return list;
}

Sides<double> read_both(const JsonField& json) {
  return {json["base"].number(), json["head"].number()};
}

RegionChange read_region(const JsonField& json) {
  RegionChange region{.name = json["name"].text(),
                      .cost = read_both(json),
                      .within_noise = json["within_noise"].flag()};
  if (const JsonField side = json["only_on"]) region.only_on = side.choice<Side>();
  if (const JsonField side = json["folded_on"]) region.folded_on = side.choice<Side>();
  for (const JsonField& counter : json["counters"].members()) {
    region.counters.push_back(
        {std::string(counter.key()), counter["unit"].text(), read_both(counter)});
  }
  return region;
}

std::vector<FlameFrame> read_flame(const JsonField& json) {
  std::vector<FlameFrame> flame;
  for (const JsonField& frame : json.items()) {
    const std::size_t depth = frame["depth"].count();
    frame["depth"].require(
        flame.empty() ? depth == 0 : depth > 0 && depth <= flame.back().depth + 1,
        "0 at first, and then at most one more than the frame before");
    flame.push_back({frame["name"].text(), depth, read_both(frame)});
  }
  return flame;
}

}  // namespace

JsonValue write_explanation(const Explanation& explanation) {
  JsonValue json;
  json["source"] = printable(explanation.source);
  json["metric"] = printable(explanation.metric);
  json["unit"] = printable(explanation.unit);
  json["total"] = write_change(explanation.total);
  for (const Side side : both_sides)
    json["main_region"][name_of(side)] = printable(explanation.main_region[side]);
  json["slower"] = write_regions(explanation.slower);
  json["faster"] = write_regions(explanation.faster);
  json["removed"] = write_texts(explanation.only.base);
  json["added"] = write_texts(explanation.only.head);
  json["notes"] = write_texts(explanation.notes);
  json["suggestion"] = printable(explanation.suggestion);
  for (const auto& [name, depth, cost] : explanation.flame) {
    JsonValue& frame = json["flame"].append(write_both(cost));
    frame["name"] = printable(name);
    frame["depth"] = depth;
  }
  return json;
}

Explanation read_explanation(const JsonField& json) {
  return {.source = json["source"].text(),
          .metric = json["metric"].text(),
          .unit = json["unit"].text(),
          .total = read_both(json["total"]),
          .main_region = {json["main_region"]["base"].text(), json["main_region"]["head"].text()},
          .slower = json["slower"].each(read_region),
          .faster = json["faster"].each(read_region),
          .only = {json["removed"].texts(), json["added"].texts()},
          .flame = read_flame(json["flame"]),
          .notes = json["notes"].texts(),
          .suggestion = json["suggestion"].text()};
}

}  // namespace perfgate
