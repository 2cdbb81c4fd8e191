#include "util/json/read.hpp"

#include <fmt/format.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <charconv>
#include <cstdlib>

#include "util/error.hpp"

namespace perfgate {

// The parser's handler: a document that stops it at the limit of nesting.
class JsonDocument::Parsed : public rapidjson::Document {
 public:
  [[nodiscard]] bool is_too_deep() const { return depth_ > deepest_json_nesting; }

  bool StartObject() { return enter() && GenericDocument::StartObject(); }
  bool StartArray() { return enter() && GenericDocument::StartArray(); }
  bool EndObject(rapidjson::SizeType count) { return leave() && GenericDocument::EndObject(count); }
  bool EndArray(rapidjson::SizeType count) { return leave() && GenericDocument::EndArray(count); }
  // RapidJSON's own conversion can be off in the last digits.
  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(text, text + size, count);
    return error == std::errc{} && end == text + size ? Uint64(count)
                                                      : Double(std::strtod(text, nullptr));
  }

 private:
  bool enter() { return ++depth_ <= deepest_json_nesting; }
  bool leave() { return depth_-- > 0; }

  int depth_ = 0;
};

namespace {

std::string_view view_of(const rapidjson::Value& text) {
  return {text.GetString(), text.GetStringLength()};
}

}  // namespace

JsonDocument::JsonDocument(std::string_view text, std::string file, std::string fix,
                           std::size_t lines_before)
    : text_(text),
      buffer_(text),
      file_(std::move(file)),
      fix_(std::move(fix)),
      lines_before_(lines_before) {}

JsonDocument::~JsonDocument() = default;

JsonField JsonDocument::value_at(std::size_t& offset) {
  const std::size_t start = offset;
  const auto parse = [&](rapidjson::Document& /*parsed*/) {
    constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNanAndInfFlag |
                               rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseCommentsFlag |
                               rapidjson::kParseNumbersAsStringsFlag;
    rapidjson::InsituStringStream stream(buffer_.data() + start);
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, *parsed_);
    offset = start + (result.IsError() ? result.Offset() : stream.Tell());
    if (!result.IsError()) return true;
    if (parsed_->is_too_deep()) {
      fail_at(offset, fmt::format("the JSON is nested more than {} deep", deepest_json_nesting));
    }
    const bool at_end =
        offset >= text_.size() || trim(text_.substr(offset)).find('\n') == std::string_view::npos;
    fail_at(offset, fmt::format("this is not valid JSON{}: {}", at_end ? ", or is cut off" : "",
                                rapidjson::GetParseError_En(result.Code())));
  };
  parsed_ = std::make_unique<Parsed>();
  parsed_->Populate(parse);
  return {*this, parsed_.get(), "", start};
}

JsonField JsonDocument::root() {
  std::size_t offset = text_.size() - without_byte_order_mark(text_).size();
  const JsonField value = value_at(offset);
  if (!trim(text_.substr(offset)).empty())
    fail_at(offset, "this is not valid JSON: more text follows its end");
  return value;
}

void JsonDocument::fail_at(std::size_t offset, const std::string& cause) const {
  throw Error(fmt::format("{}:{}: {}", file_, lines_before_ + line_number(text_, offset), cause),
              fix_);
}

JsonField::JsonField(const JsonDocument& document, const rapidjson::Value* value,
                     std::string_view key, std::size_t offset)
    : document_(&document), value_(value), key_(key), offset_(offset) {}

JsonField JsonField::member(const rapidjson::Value& key, const rapidjson::Value& value) const {
  return {*document_, &value, view_of(key),
          static_cast<std::size_t>(key.GetString() - document_->buffer_.data())};
}

JsonField::operator bool() const {
  return value_ != nullptr && !value_->IsNull();
}

bool JsonField::is_object() const {
  return value_ != nullptr && value_->IsObject();
}

bool JsonField::is_list() const {
  return value_ != nullptr && value_->IsArray();
}

bool JsonField::is_number() const {
  return value_ != nullptr && value_->IsNumber();
}

bool JsonField::is_text() const {
  return value_ != nullptr && value_->IsString();
}

void JsonField::require(bool holds, std::string_view what) const {
  if (holds) return;
  document_->fail_at(
      offset_, fmt::format("{} should be {}", key_.empty() ? "the content" : quote(key_), what));
}

JsonField JsonField::operator[](std::string_view key) const {
  require(!*this || is_object(), "an object");
  if (*this) {
    for (auto each = value_->MemberBegin(); each != value_->MemberEnd(); ++each) {
      if (view_of(each->name) == key) return member(each->name, each->value);
    }
  }
  return {*document_, nullptr, key, offset_};
}

bool JsonField::has(std::string_view key) const {
  return is_object() && (*this)[key].value_ != nullptr;
}

std::vector<JsonField> JsonField::items() const {
  require(!*this || is_list(), "a list");
  std::vector<JsonField> all;
  if (!*this) return all;
  all.reserve(value_->Size());
  for (const auto* item = value_->Begin(); item != value_->End(); ++item) {
    // Only keys have an address, so an object stands where its first key does.
    const bool keyed = item->IsObject() && !item->ObjectEmpty();
    all.push_back({*document_, item, key_,
                   keyed ? member(item->MemberBegin()->name, *item).offset_ : offset_});
  }
  return all;
}

std::vector<JsonField> JsonField::members() const {
  require(!*this || is_object(), "an object");
  std::vector<JsonField> all;
  if (!*this) return all;
  all.reserve(value_->MemberCount());
  for (auto each = value_->MemberBegin(); each != value_->MemberEnd(); ++each) {
    all.push_back(member(each->name, each->value));
  }
  return all;
}

std::string JsonField::text() const {
  require(!*this || is_text(), "text");
  return *this ? std::string(view_of(*value_)) : "";
}

std::string JsonField::spelling() const {
  if (is_number()) return fmt::format("{}", number());
  if (*this && value_->IsBool()) return flag() ? "true" : "false";
  return is_text() ? text() : "";
}

double JsonField::number() const {
  require(is_number(), "a number");
  return is_number() ? value_->GetDouble() : 0;
}

std::optional<double> JsonField::optional_number() const {
  return *this ? std::optional(number()) : std::nullopt;
}

std::uint64_t JsonField::count() const {
  require(!*this || value_->IsUint64(), "a whole number");
  return *this ? value_->GetUint64() : 0;
}

bool JsonField::flag() const {
  require(!*this || value_->IsBool(), "true or false");
  return *this && value_->GetBool();
}

std::vector<double> JsonField::numbers() const {
  return each([](const JsonField& item) { return item.number(); });
}

std::vector<std::string> JsonField::texts() const {
  return each([](const JsonField& item) { return item.text(); });
}

}  // namespace perfgate
