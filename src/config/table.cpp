#define TOML_IMPLEMENTATION
#include "config/table.hpp"
#include "util/secrets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "util/lists.hpp"

namespace perfgate::config {
namespace {

// This also bounds the depth of a dotted key, which the parser does not.
constexpr std::size_t longest_line = 16384;

std::string place(const toml::source_region& source) {
  return fmt::format("{}:{}", source.path ? *source.path : "?",
                     std::max<toml::source_index>(source.begin.line, 1));
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& file) {
  if (text.find('\0') != std::string_view::npos) {
    throw Error(file + ":1: this is not UTF-8 text (it may be UTF-16)", "save it as UTF-8");
  }
  std::size_t number = 0;
  for (const auto& line : split(text, '\n')) {
    ++number;
    if (line.size() <= longest_line) continue;
    throw Error(
        fmt::format("{}:{}: the line is over the limit of {} bytes", file, number, longest_line),
        "split it, or move a long command into a script");
  }
  try {
    return toml::parse(text, file);
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("{}: {}", place(error.source()), printable_line(error.description())),
                R"(correct the TOML, in UTF-8; text needs plain quotes, as in threshold = "5%")");
  }
}

std::string Value::where() const {
  return place(node_->source());
}

void Value::fail(const std::string& cause, const std::string& fix) const {
  throw Error(where() + ": " + cause, fix);
}

void Value::expect(bool holds, std::string_view what, std::string_view example) const {
  if (holds) return;
  fail(fmt::format("'{}' must be {}", key_, what), fmt::format("write {} = {}", key_, example));
}

std::string Value::spelling() const {
  if (const auto* const table = node_->as_table()) {
    std::vector<std::string> parts;
    for (const auto& [name, item] : *table)
      parts.push_back(fmt::format("{} = {}", name.str(), Value(item, "").spelling()));
    return "{" + join(parts, ", ") + "}";
  }
  if (node_->is_array()) return "[" + join(transformed(items(), &Value::spelling), ", ") + "]";
  if (node_->is_boolean()) return flag() ? "true" : "false";
  return node_->is_number() ? fmt::format("{}", node_->value_or(0.0))
                            : node_->value_or(std::string());
}

std::string Value::text() const {
  std::string value = node_->value_exact<std::string>().value_or("");
  expect(!trim(value).empty() && value.find('\0') == std::string::npos, "text, and not empty",
         R"("...")");
  return value;
}

bool Value::flag() const {
  expect(node_->is_boolean(), "true or false, without quotes", "true");
  return node_->value_or(false);
}

std::size_t Value::count(std::size_t least, std::size_t most) const {
  const auto value = static_cast<std::size_t>(node_->value_exact<std::int64_t>().value_or(-1));
  expect(value >= least && value <= most, fmt::format("a whole number from {} to {}", least, most),
         "5");
  return value;
}

double Value::percentage() const {
  const auto value = parse_percentage(node_->value_exact<std::string>().value_or(""));
  expect(value.has_value(), "a percentage of 0% or more; a bare number is ambiguous", R"("5%")");
  return value.value_or(0);
}

double Value::duration() const {
  const auto value = parse_duration(node_->value_exact<std::string>().value_or(""));
  expect(value.has_value(), "a time with its unit (ms, s, m or h), above 0 and under a year",
         R"("60s")");
  return value.value_or(0);
}

Quantity Value::quantity() const {
  const auto value = node_->is_number()
                         ? Quantity{node_->value_or(0.0), "count"}
                         : parse_quantity(node_->value_exact<std::string>().value_or(""));
  expect(value && std::isfinite(value->value), "an amount with its unit", R"("200ms" or "64MiB")");
  return value.value_or(Quantity{});
}

std::vector<std::string> Value::texts() const {
  return transformed(items(), &Value::text);
}

std::vector<Value> Value::items() const {
  const toml::array* const array = node_->as_array();
  if (array == nullptr) return {*this};
  return transformed(*array, [&](const toml::node& item) { return Value(item, key_); });
}

std::vector<Value> Value::members() const {
  std::vector<Value> all;
  for (const auto& [key, node] : *node_->as_table()) all.emplace_back(node, std::string(key.str()));
  std::ranges::sort(all, std::less(), [](const Value& each) { return each.node().source().begin; });
  return all;
}

Command Value::command() const {
  if (node_->is_string()) return shell_command(text());
  Command command;
  if (const toml::array* const array = node_->as_array()) {
    for (const auto& item : *array) {
      const auto word = item.value_exact<std::string>();
      expect(word && word->find('\0') == std::string::npos, "made of strings",
             R"(["./app", "10"])");
      command.words.push_back(word.value_or(""));
    }
  }
  expect(!command.empty() && !command.words.front().empty(), "a string or a list of strings",
         R"("./app input" or ["./app", "input"])");
  return command;
}

Environment Value::environment() const {
  constexpr std::string_view example = R"({ NAME = "value" })";
  expect(node_->is_table(), "a table", example);
  Environment variables;
  for (const auto& [key, node] : *node_->as_table()) {
    const std::string name(key.str());
    const std::string value = node.is_integer()
                                  ? std::to_string(node.value_or<std::int64_t>(0))
                                  : node.value_exact<std::string>().value_or(std::string(1, '\0'));
    Value(node, key_)
        .expect(!name.empty() && name.find('=') == std::string::npos &&
                    (name + value).find('\0') == std::string::npos,
                "a table of names and text", example);
    variables[name] = value;
  }
  add_secrets_in(variables, Masking::in_output);
  return variables;
}

Table Value::table(const std::vector<std::string>& keys) const {
  if (!node_->is_table()) {
    fail(fmt::format("'{}' must be a table", key_), fmt::format("put its keys under [{}]", key_));
  }
  for (const auto& [key, node] : *node_->as_table()) {
    if (contains(keys, key.str())) continue;
    throw Error(fmt::format("{}: unknown key {}{}", place(key.source()), quote(key.str()),
                            key_.empty() ? "" : " in '" + key_ + "'"),
                suggest(key.str(), keys));
  }
  return Table(*this);
}

std::vector<Table> Value::tables(const std::vector<std::string>& keys) const {
  const toml::array* const array = node_->as_array();
  if (array == nullptr || !(array->empty() || array->is_array_of_tables())) {
    fail(fmt::format("'{}' must be a list of tables", key_),
         "start each with a header in double brackets: [[benchmark]], [[benchmark.metric]] or "
         "[[policy.rule]]");
  }
  return transformed(items(), [&](const Value& item) { return item.table(keys); });
}

std::optional<Value> Table::find(const std::string& name) const {
  const toml::node* const found = node().as_table()->get(name);
  if (found == nullptr) return std::nullopt;
  return Value(*found, name);
}

Value Table::require(const std::string& name, const std::string& fix) const {
  const auto value = find(name);
  if (!value) fail(fmt::format("this '{}' has no '{}'", key(), name), fix);
  return *value;
}

}  // namespace perfgate::config
