#pragma once

#include <toml++/toml.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/error.hpp"
#include "util/names.hpp"
#include "util/shell/command.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

// Typed access to TOML, with errors that give the file and line.
namespace perfgate::config {

inline constexpr std::size_t max_config_bytes = std::size_t{4} << 20;

toml::table parse_toml(std::string_view text, const std::string& file);

class Table;

class Value {
 public:
  Value(const toml::node& node, std::string key) : node_(&node), key_(std::move(key)) {}

  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const toml::node& node() const { return *node_; }
  // "perfgate.toml:12".
  [[nodiscard]] std::string where() const;
  [[noreturn]] void fail(const std::string& cause, const std::string& fix) const;
  // Fails unless `holds`. `example` is a valid value, as TOML.
  void expect(bool holds, std::string_view what, std::string_view example) const;

  // Whatever its type, in a form that is equal for equal values.
  [[nodiscard]] std::string spelling() const;
  [[nodiscard]] std::string text() const;  // Never empty.
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::size_t count(std::size_t least, std::size_t most) const;
  [[nodiscard]] double percentage() const;
  [[nodiscard]] double duration() const;
  [[nodiscard]] Quantity quantity() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  // A list's items, or any other value alone.
  [[nodiscard]] std::vector<Value> items() const;
  // A table's values, in the order written.
  [[nodiscard]] std::vector<Value> members() const;
  [[nodiscard]] Command command() const;
  [[nodiscard]] Environment environment() const;
  // Each refuses any key that is not among `keys`.
  [[nodiscard]] Table table(const std::vector<std::string>& keys) const;
  [[nodiscard]] std::vector<Table> tables(const std::vector<std::string>& keys) const;

  template <class Enum>
  [[nodiscard]] Enum choice() const {
    const auto chosen = named<Enum>(text());
    if (!chosen) {
      fail("'" + key_ + "' cannot be " + quote(text()), suggest(text(), names_of<Enum>()));
    }
    return *chosen;
  }

  // Calls `read`, and adds this value's place to an Error that it throws.
  template <class Read>
  auto placing_errors(Read read) const {
    try {
      return read();
    } catch (const Error& error) {
      fail(error.what(), error.fix());
    }
  }

 private:
  const toml::node* node_;
  std::string key_;
};

class Table : public Value {
 public:
  explicit Table(const Value& value) : Value(value) {}

  [[nodiscard]] std::optional<Value> find(const std::string& name) const;
  [[nodiscard]] Value require(const std::string& name, const std::string& fix) const;
};

}  // namespace perfgate::config
