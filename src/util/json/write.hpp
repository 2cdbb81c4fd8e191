#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace perfgate {

// A value to write as JSON. It is null until it is given another, and keys come out in order.
class JsonValue {
 public:
  using List = std::vector<JsonValue>;
  using Object = std::map<std::string, JsonValue>;

  JsonValue() = default;
  JsonValue(bool flag) : value_(flag) {}
  JsonValue(double number) : value_(number) {}  // Null unless it is finite.
  template <std::unsigned_integral Count>
  JsonValue(Count count) : value_(std::uint64_t{count}) {}
  template <std::signed_integral Integer>
  JsonValue(Integer integer) : value_(std::int64_t{integer}) {}
  JsonValue(std::string text) : value_(std::move(text)) {}
  JsonValue(const char* text) : value_(std::string(text)) {}
  JsonValue(List items) : value_(std::move(items)) {}
  JsonValue(Object members) : value_(std::move(members)) {}

  // Each turns a null into an object, or a list.
  JsonValue& operator[](const std::string& key);
  JsonValue& append(JsonValue item);

  // Indented, with printable text and the 15 digits that hide rounding errors.
  [[nodiscard]] std::string for_people() const;
  // On one line, with every number exactly as it is.
  [[nodiscard]] std::string exactly() const;

 private:
  template <class Writer>
  void write(Writer& writer, bool is_for_people) const;

  std::variant<std::monostate, bool, double, std::uint64_t, std::int64_t, std::string, List, Object>
      value_;
};

}  // namespace perfgate
