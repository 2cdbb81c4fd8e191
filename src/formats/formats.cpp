#include "formats/formats.hpp"

#include <fmt/format.h>

#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/csv.hpp"

namespace perfgate::formats {
namespace {

using Reader = std::vector<Reading> (*)(const Document&);

const std::map<std::string, Reader>& readers() {
  static const std::map<std::string, Reader> table{{"csv", read_csv}};
  return table;
}

}  // namespace

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const auto& [name, reader] : readers()) names.push_back(name);
  return names;
}

void check_format_name(const std::string& format) {
  if (readers().contains(format)) return;
  throw Error("unknown format " + quote(format), suggest(format, format_names()));
}

std::vector<Reading> read(const std::string& format, const Document& document) {
  if (!format.empty()) check_format_name(format);
  if (trim(document.text).empty()) {
    throw Error(document.name + " is empty", "check that the benchmark ran and wrote its results");
  }
  if (document.text.find('\0') != std::string_view::npos) {
    throw Error(document.name + " is not UTF-8 text (it may be UTF-16, or binary)",
                "save it as UTF-8");
  }
  const std::string plain = without_colour(document.text);
  std::string_view text = plain;
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return readers().at(format.empty() ? "csv" : format)({text, document.name});
}

}  // namespace perfgate::formats
