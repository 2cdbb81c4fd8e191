#pragma once

#include <json/json.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/names.hpp"
#include "core/text.hpp"

// Typed access to JSON, with errors that give the file and line.
namespace perfgate {

inline constexpr int deepest_json_nesting = 64;

class JsonField;

class JsonDocument {
 public:
  // `text` must outlive this. Every Error about the document carries `fix`.
  JsonDocument(std::string_view text, std::string file, std::string fix);

  [[nodiscard]] JsonField root() const;
  [[noreturn]] void fail_at(std::ptrdiff_t offset, const std::string& cause) const;

 private:
  std::string_view text_;
  std::string file_;
  std::string fix_;
  Json::Value root_;
};

// A value in a document. One that is missing or null reads as empty.
class JsonField {
 public:
  JsonField(const JsonDocument& document, const Json::Value& value, std::string name,
            std::ptrdiff_t offset);

  explicit operator bool() const { return !value_->isNull(); }
  JsonField operator[](const std::string& key) const;

  // Fails unless `holds`. `what` completes "should be".
  void require(bool holds, std::string_view what) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::optional<double> optional_number() const;
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::vector<double> numbers() const;
  [[nodiscard]] std::vector<std::string> texts() const;

  // What `read` makes of each item of a list.
  template <class Read>
  [[nodiscard]] auto each(Read read) const {
    require(value_->isNull() || value_->isArray(), "a list");
    std::vector<decltype(read(*this))> items;
    for (const auto& item : *value_)
      items.push_back(read(JsonField(*document_, item, name_, offset_)));
    return items;
  }

  template <class Enum>
  [[nodiscard]] Enum choice() const {
    const auto chosen = named<Enum>(text());
    require(chosen.has_value(), "one of " + join(names_of<Enum>(), ", "));
    return chosen.value_or(Enum{});
  }

 private:
  const JsonDocument* document_;
  const Json::Value* value_;
  std::string name_;
  std::ptrdiff_t offset_;
};

}  // namespace perfgate
