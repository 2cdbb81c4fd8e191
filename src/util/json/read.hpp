#pragma once

#include <rapidjson/fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/lists.hpp"
#include "util/names.hpp"
#include "util/text.hpp"

// Reads JSON, with errors that give the file and line. NaN and Infinity are numbers.
namespace perfgate {

inline constexpr int deepest_json_nesting = 64;

class JsonField;

class JsonDocument {
 public:
  // `text` must outlive this. Every Error about the document carries `fix`.
  // `lines_before` are those of the file that the text leaves out.
  JsonDocument(std::string_view text, std::string file, std::string fix,
               std::size_t lines_before = 0);
  ~JsonDocument();

  // The one value that is the whole text. Fields are valid until the next call of either.
  JsonField root();
  // The value that starts at `offset`, whatever follows it. `offset` moves to its end, and must
  // never go back.
  JsonField value_at(std::size_t& offset);

  [[noreturn]] void fail_at(std::size_t offset, const std::string& cause) const;

 private:
  friend class JsonField;
  class Parsed;

  std::string_view text_;
  std::string buffer_;  // A copy, parsed in place, so a key's address gives its line.
  std::string file_;
  std::string fix_;
  std::size_t lines_before_;
  std::unique_ptr<Parsed> parsed_;
};

// A value in a document. One that is missing or null reads as empty.
class JsonField {
 public:
  explicit operator bool() const;
  JsonField operator[](std::string_view key) const;
  // False for what is not an object.
  [[nodiscard]] bool has(std::string_view key) const;

  [[nodiscard]] std::string_view key() const { return key_; }
  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_text() const;

  // Fails unless `holds`. `what` completes "should be".
  void require(bool holds, std::string_view what) const;

  [[nodiscard]] std::string text() const;
  // Text, a number or a flag as text; empty for anything else.
  [[nodiscard]] std::string spelling() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::optional<double> optional_number() const;
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::vector<double> numbers() const;
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] std::vector<JsonField> items() const;
  [[nodiscard]] std::vector<JsonField> members() const;

  // What `read` makes of each item of a list.
  template <class Read>
  [[nodiscard]] auto each(Read read) const {
    return transformed(items(), read);
  }

  template <class Enum>
  [[nodiscard]] Enum choice() const {
    const auto chosen = named<Enum>(text());
    require(chosen.has_value(), "one of " + join(names_of<Enum>(), ", "));
    return chosen.value_or(Enum{});
  }

 private:
  friend class JsonDocument;
  JsonField(const JsonDocument& document, const rapidjson::Value* value, std::string_view key,
            std::size_t offset);
  [[nodiscard]] JsonField member(const rapidjson::Value& key, const rapidjson::Value& value) const;

  const JsonDocument* document_;
  const rapidjson::Value* value_;  // Null if it is missing.
  std::string_view key_;
  std::size_t offset_;
};

}  // namespace perfgate
