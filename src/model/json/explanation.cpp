#include "model/json/fields.hpp"

namespace perfgate {
namespace {

void name_change(const Fields& json, Sides<double>& values) {
  json.holds(values);
  json.derived("change", change_between(values));
}

void check_depths(const JsonField& flame) {
  std::uint64_t deepest = 0;
  for (const JsonField& frame : flame.items()) {
    const std::uint64_t depth = frame["depth"].count();
    frame["depth"].require(depth <= deepest && (depth > 0 || deepest == 0),
                           "0 at first, and then at most one more than the frame before");
    deepest = depth + 1;
  }
}

}  // namespace

void name_fields(const Fields& json, CounterChange& counter) {
  json.field("unit", counter.unit);
  name_change(json, counter.values);
}

void name_fields(const Fields& json, std::vector<CounterChange>& counters) {
  if (json.in) {
    for (const JsonField& each : json.in->members())
      Fields{.in = each}.holds(counters.emplace_back(CounterChange{std::string(each.key())}));
  } else {
    *json.out = JsonValue::Object();
    for (CounterChange& counter : counters) json.field(printable(counter.name), counter);
  }
}

void name_fields(const Fields& json, SourcePlace& location) {
  json.field("file", location.file);
  json.field("line", location.line);
  json.field("touched", location.touch);
}

void name_fields(const Fields& json, RegionChange& region) {
  json.field("name", region.name);
  name_change(json, region.cost);
  json.derived("delta", region.delta());
  json.if_set("within_noise", region.within_noise);
  json.if_set("only_on", region.only_on);
  json.if_set("folded_on", region.folded_on);
  json.field("counters", region.counters);
  json.if_set("replaces", region.replaces);
  json.if_set("location", region.location);
}

void name_fields(const Fields& json, FlameFrame& frame) {
  json.field("depth", frame.depth);
  json.field("name", frame.name);
  json.holds(frame.cost);
}

void name_fields(const Fields& json, Explanation& explanation) {
  json.field("source", explanation.source);
  json.field("metric", explanation.metric);
  json.field("unit", explanation.unit);
  name_change(json["total"], explanation.total);
  json["total"].if_set("within_noise", explanation.is_within_noise);
  json.field("main_region", explanation.main_region);
  json.field("slower", explanation.slower);
  json.field("faster", explanation.faster);
  json.field("removed", explanation.only.base);
  json.field("added", explanation.only.head);
  if (json.in) check_depths((*json.in)["flame"]);
  json.if_set("flame", explanation.flame);
  json.field("notes", explanation.notes);
  json.field("suggestion", explanation.suggestion);
}

}  // namespace perfgate
