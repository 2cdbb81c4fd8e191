#include "util/json/write.hpp"

#include <fmt/format.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <cmath>

#include "util/text.hpp"

namespace perfgate {

JsonValue& JsonValue::operator[](const std::string& key) {
  if (std::holds_alternative<std::monostate>(value_)) value_ = Object();
  return std::get<Object>(value_)[key];
}

JsonValue& JsonValue::append(JsonValue item) {
  if (std::holds_alternative<std::monostate>(value_)) value_ = List();
  return std::get<List>(value_).emplace_back(std::move(item));
}

template <class Writer>
void JsonValue::write(Writer& writer, bool is_for_people) const {
  const auto size_of = [](const std::string& text) {
    return static_cast<rapidjson::SizeType>(text.size());
  };
  if (const auto* const flag = std::get_if<bool>(&value_)) {
    writer.Bool(*flag);
  } else if (const auto* const count = std::get_if<std::uint64_t>(&value_)) {
    writer.Uint64(*count);
  } else if (const auto* const integer = std::get_if<std::int64_t>(&value_)) {
    writer.Int64(*integer);
  } else if (const auto* const number = std::get_if<double>(&value_);
             number != nullptr && std::isfinite(*number)) {
    std::string digits =
        is_for_people ? fmt::format("{:.15g}", *number) : fmt::format("{}", *number);
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    writer.RawValue(digits.data(), digits.size(), rapidjson::kNumberType);
  } else if (const auto* const text = std::get_if<std::string>(&value_)) {
    const std::string shown = is_for_people ? printable(*text) : *text;
    writer.String(shown.data(), size_of(shown));
  } else if (const auto* const items = std::get_if<List>(&value_)) {
    writer.StartArray();
    for (const JsonValue& item : *items) item.write(writer, is_for_people);
    writer.EndArray();
  } else if (const auto* const members = std::get_if<Object>(&value_)) {
    writer.StartObject();
    for (const auto& [key, member] : *members) {
      writer.Key(key.data(), size_of(key));
      member.write(writer, is_for_people);
    }
    writer.EndObject();
  } else {
    writer.Null();
  }
}

std::string JsonValue::for_people() const {
  rapidjson::StringBuffer buffer;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(buffer);
  writer.SetIndent(' ', 2);
  write(writer, true);
  return std::string(buffer.GetString(), buffer.GetSize()) + "\n";
}

std::string JsonValue::exactly() const {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  write(writer, false);
  return {buffer.GetString(), buffer.GetSize()};
}

}  // namespace perfgate
