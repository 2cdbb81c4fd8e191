#include "config/policy/policy_keys.hpp"

#include <algorithm>

namespace perfgate::config {
namespace {

using policy::Rule;
using policy::Setting;

constexpr std::size_t most_runs = 1'000'000;

template <class Field, class T>
Setting assign(Field Rule::*field, T value) {
  return {.apply = [=](Rule& rule) { rule.*field = value; }};
}

template <class Enum>
Setting choose(Enum Rule::*field, const Value& value) {
  return assign(field, value.choice<Enum>());
}

Setting amount(std::optional<double> Rule::*field, const Value& value) {
  const Quantity quantity = value.quantity();
  Setting setting = assign(field, quantity.value);
  setting.unit = quantity.unit;
  return setting;
}

Setting min_change(const Value& value) {
  value.expect(value.quantity().value >= 0, "0 or more", R"("1ms")");
  return amount(&Rule::min_change, value);
}

Setting drop_first(const Value& value) {
  const bool automatic = value.node().is_string();
  std::size_t count = 0;
  if (automatic) {
    value.expect(value.text() == "auto", R"(a count, true, false or "auto")", R"("auto")");
  } else {
    count = value.node().is_boolean() ? static_cast<std::size_t>(value.flag())
                                      : value.count(0, most_runs);
  }
  return {.apply = [=](Rule& rule) {
    rule.drop_first = count;
    rule.finds_warm_up = automatic;
  }};
}

Setting confidence(const Value& value) {
  const double level = parse_percentage(value.node().value_exact<std::string>().value_or(""))
                           .value_or(value.node().value_or(0.0));
  value.expect(level >= 0.5 && level <= 0.999999, "from 0.5 to 0.999999, without quotes", "0.99");
  return assign(&Rule::confidence, level);
}

Setting overtime(const Value& value) {
  const double factor = value.node().is_number() ? value.node().value_or(0.0) : 0;
  value.expect(factor >= 1 && factor <= 1000, "a number from 1 to 1000", "10");
  return assign(&Rule::overtime, factor);
}

// A stronger layer's bound moves a weaker one's out of its way, and lifts a fixed count.
Setting min_runs(const Value& value) {
  return {.apply = [count = value.count(1, most_runs)](Rule& rule) {
    rule.min_runs = count;
    rule.max_runs = std::max(rule.max_runs, count);
    rule.runs.reset();
  }};
}

Setting max_runs(const Value& value) {
  return {.apply = [count = value.count(1, most_runs)](Rule& rule) {
    rule.max_runs = count;
    rule.min_runs = std::min(rule.min_runs, count);
    rule.runs.reset();
  }};
}

struct Key {
  const char* name;
  Setting (*read)(const Value&);
};

// In the order in which one table's keys apply.
const std::vector<Key>& policy_keys() {
  using V = const Value&;
  static const std::vector<Key> keys{
      {"method", [](V v) { return choose(&Rule::method, v); }},
      {"threshold", [](V v) { return assign(&Rule::threshold, v.percentage()); }},
      {"anchor_threshold", [](V v) { return assign(&Rule::anchor_threshold, v.percentage()); }},
      {"min_change", min_change},
      {"max", [](V v) { return amount(&Rule::max, v); }},
      {"min", [](V v) { return amount(&Rule::min, v); }},
      {"drop_first", drop_first},
      {"confidence", confidence},
      {"statistic", [](V v) { return choose(&Rule::statistic, v); }},
      {"interval", [](V v) { return choose(&Rule::interval, v); }},
      {"min_runs", min_runs},
      {"max_runs", max_runs},
      {"runs", [](V v) { return assign(&Rule::runs, v.count(1, most_runs)); }},
      {"time_limit", [](V v) { return assign(&Rule::time_limit, v.duration()); }},
      {"overtime", overtime},
      {"schedule", [](V v) { return choose(&Rule::schedule, v); }},
      {"layout", [](V v) { return choose(&Rule::layout, v); }},
      {"better", [](V v) { return assign(&Rule::better, v.choice<Direction>()); }},
      {"exact", [](V v) { return assign(&Rule::exact, v.flag()); }},
      {"action", [](V v) { return choose(&Rule::action, v); }},
      {"gross", [](V v) { return assign(&Rule::gross, v.percentage()); }},
      {"on_inconclusive", [](V v) { return choose(&Rule::on_inconclusive, v); }},
      {"on_removed", [](V v) { return choose(&Rule::on_removed, v); }},
      {"accept_trailers", [](V v) { return assign(&Rule::accept_trailers, v.flag()); }},
      {"on_warning", [](V v) { return choose(&Rule::on_warning, v); }},
      {"on_base_error", [](V v) { return choose(&Rule::on_base_error, v); }}};
  return keys;
}

std::vector<std::string> key_names_and(std::vector<std::string> names) {
  for (const Key& key : policy_keys()) names.emplace_back(key.name);
  return names;
}

void check_bounds_agree(const Table& table) {
  const auto least_runs = table.find("min_runs");
  const auto greatest_runs = table.find("max_runs");
  if (least_runs && greatest_runs &&
      least_runs->count(1, most_runs) > greatest_runs->count(1, most_runs)) {
    least_runs->fail("'min_runs' is more than 'max_runs'", "lower the one or raise the other");
  }
  const auto least = table.find("min");
  const auto greatest = table.find("max");
  if (least && greatest && least->quantity().unit == greatest->quantity().unit &&
      least->quantity().value > greatest->quantity().value) {
    least->fail("'min' is more than 'max'", "lower the one or raise the other");
  }
}

policy::Layer read_layer(const Table& table, bool own) {
  policy::Layer layer{.where = table.where(), .own = own};
  if (const auto match = table.find("match")) layer.match = match->text();
  if (const auto metric = table.find("metric")) layer.metric = metric->text();
  if (const auto unit = table.find("unit")) layer.unit = parse_unit(unit->text()).unit;
  for (const Key& key : policy_keys()) {
    const auto value = table.find(key.name);
    if (!value) continue;
    Setting setting = key.read(*value);
    setting.key = key.name;
    setting.is_limit = setting.key == "max" || setting.key == "min";
    setting.value = value->spelling();
    setting.where = value->where();
    layer.settings.push_back(std::move(setting));
  }
  check_bounds_agree(table);
  return layer;
}

}  // namespace

Table policy_table(const Value& value) {
  return value.table(key_names_and({"extends", "rule"}));
}

std::vector<policy::Layer> read_layers(const Table& table, bool own) {
  std::vector layers{read_layer(table, own)};
  if (const auto rules = table.find("rule")) {
    for (const Table& rule : rules->tables(key_names_and({"match", "metric", "unit"}))) {
      layers.push_back(read_layer(rule, own));
    }
  }
  return layers;
}

}  // namespace perfgate::config
