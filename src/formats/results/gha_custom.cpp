#include <algorithm>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

// The unit is free text, and often spelled out.
Quantity spelled_out_unit(const std::string& text) {
  static const Expression bytes("(kilo|mega|giga|tera|kibi|mebi|gibi|)bytes?");
  static const Expression seconds("(nano|micro|milli)second");
  static const std::map<std::string, std::string> symbols{
      {"", "B"},      {"kilo", "kB"},  {"mega", "MB"},  {"giga", "GB"},
      {"tera", "TB"}, {"kibi", "KiB"}, {"mebi", "MiB"}, {"gibi", "GiB"}};
  const std::string lower = lower_case(trim(text));
  std::string prefix;
  if (bytes.matches(lower, &prefix)) return parse_unit(symbols.at(prefix));
  return parse_unit(seconds.matches(lower) ? lower + "s" : text);
}

}  // namespace

bool is_gha_custom(const JsonField& root) {
  return first_item_has(root, "name") && first_item_has(root, "value");
}

void read_gha_custom(const JsonField& root, Collector& out) {
  const auto units =
      root.each([](const JsonField& entry) { return spelled_out_unit(entry["unit"].text()); });
  // One direction holds for the whole file, and it does not say which. Beside a rate, a size may
  // be one that should grow, such as free memory.
  const bool has_rate = std::any_of(units.begin(), units.end(),
                                    [](const Quantity& unit) { return unit.unit.ends_with("/s"); });
  const auto entries = root.items();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    out.move_to(entries[i].offset());
    Metric metric = make_metric("value", units[i].unit);
    if (has_rate && metric.unit == "B") metric.better.reset();
    const JsonField value = entries[i]["value"];
    out.add(out.identify_new(entries[i]["name"].text()), metric,
            (value.is_text() ? out.number(value.text()) : value.number()) * units[i].value);
  }
}

}  // namespace perfgate::formats
