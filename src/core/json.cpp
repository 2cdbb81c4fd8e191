#include "core/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "core/error.hpp"

namespace perfgate {

JsonDocument::JsonDocument(std::string_view text, std::string file, std::string fix)
    : text_(text), file_(std::move(file)), fix_(std::move(fix)) {
  Json::CharReaderBuilder options;
  options["failIfExtra"] = true;
  options["stackLimit"] = deepest_json_nesting;
  std::string complaint;
  try {
    const std::unique_ptr<Json::CharReader> reader(options.newCharReader());
    if (reader->parse(text.data(), text.data() + text.size(), &root_, &complaint)) return;
  } catch (const Json::Exception&) {
    complaint = fmt::format("it is nested more than {} deep", deepest_json_nesting);
  }
  auto lines = split(complaint, '\n');  // "* Line 1, Column 2", then the reason.
  lines.resize(2);
  throw Error(fmt::format("{} is not valid JSON: {} {}", quote(file_),
                          lines[0].substr(lines[0].find_first_not_of("* ")), trim(lines[1])),
              fix_);
}

JsonField JsonDocument::root() const {
  return {*this, root_, "the file's content", 0};
}

void JsonDocument::fail_at(std::ptrdiff_t offset, const std::string& cause) const {
  const auto line = 1 + std::count(text_.begin(), text_.begin() + offset, '\n');
  throw Error(fmt::format("{}:{}: {}", file_, line, cause), fix_);
}

JsonField::JsonField(const JsonDocument& document, const Json::Value& value, std::string name,
                     std::ptrdiff_t offset)
    : document_(&document),
      value_(&value),
      name_(std::move(name)),
      offset_(std::max(offset, value.getOffsetStart())) {}

void JsonField::require(bool holds, std::string_view what) const {
  if (!holds) document_->fail_at(offset_, fmt::format("{} should be {}", name_, what));
}

JsonField JsonField::operator[](const std::string& key) const {
  require(value_->isNull() || value_->isObject(), "an object");
  return {*document_, (*value_)[key], "'" + key + "'", offset_};
}

std::string JsonField::text() const {
  require(value_->isNull() || value_->isString(), "text");
  return value_->asString();
}

double JsonField::number() const {
  require(value_->isNumeric(), "a number");
  return value_->asDouble();
}

std::optional<double> JsonField::optional_number() const {
  return *this ? std::optional(number()) : std::nullopt;
}

std::uint64_t JsonField::count() const {
  require(value_->isNull() || value_->isUInt64(), "a whole number");
  return value_->asUInt64();
}

bool JsonField::flag() const {
  require(value_->isNull() || value_->isBool(), "true or false");
  return value_->asBool();
}

std::vector<double> JsonField::numbers() const {
  return each([](const JsonField& item) { return item.number(); });
}

std::vector<std::string> JsonField::texts() const {
  return each([](const JsonField& item) { return item.text(); });
}

}  // namespace perfgate
