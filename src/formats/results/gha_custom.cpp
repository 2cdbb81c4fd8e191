#include <algorithm>

#include "formats/results/readers.hpp"

namespace perfgate::formats {

bool is_gha_custom(const JsonField& root) {
  if (!first_item_has(root, "name") || !first_item_has(root, "value")) return false;
  return first_item_has(root, "unit") || parse_number(root.items().front()["value"].spelling());
}

void read_gha_custom(const JsonField& root, Collector& out) {
  const auto unit_of = [](const JsonField& entry) {
    return parse_unit(entry.has("unit") ? entry["unit"].spelling() : "");
  };
  const auto entries = root.items();
  // One direction holds for the whole file, and it does not say which. Beside a throughput, a size
  // may be one that should grow, such as free memory.
  const bool has_throughput = std::ranges::any_of(entries, [&](const JsonField& entry) {
    return make_metric("value", unit_of(entry)).better == Direction::higher;
  });
  out.each_entry(entries, [&](const JsonField& entry) {
    const Quantity unit = unit_of(entry);
    Metric metric = make_metric("value", unit);
    if (entry.has("unit")) metric.declared_unit = entry["unit"].spelling();
    if (has_throughput && metric.unit == "B") metric.better.reset();
    const Identity identity = out.identify_new(entry["name"].text());
    const JsonField value = entry["value"];
    // JavaScript writes NaN as null.
    const double number = value.is_text() ? out.figure(value.text(), metric) : number_or_nan(value);
    out.add(identity, metric, number * unit.value);
  });
}

}  // namespace perfgate::formats
