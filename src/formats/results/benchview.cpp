#include <fmt/format.h>

#include <algorithm>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

// A spreadsheet may have changed the separator, and added quotes and empty cells.
std::vector<std::string> benchview_fields(std::string_view line, char separator) {
  std::string unquoted(line);
  std::erase(unquoted, '"');
  if (separator == ';') std::replace(unquoted.begin(), unquoted.end(), ',', '.');
  std::vector<std::string> fields;
  for (const std::string& field : split(unquoted, separator)) fields.emplace_back(trim(field));
  while (fields.back().empty() && fields.size() > 1) fields.pop_back();
  return fields;
}

}  // namespace

bool is_benchview(std::string_view text) {
  static const Expression row(
      R"((?i)^[ "]*default[ "]*[,;\t][^,;\t\n]*[a-z][^,;\t\n]*[,;\t][^,;\t\n]+[,;\t])");
  return row.is_in(text);
}

// default,SCENARIO,NAME,MILLISECONDS. Despite "throughput" in its file's name, it is a time.
void read_benchview(Collector& out) {
  static const Expression start(R"((?i)^[ "]*default[ "]*([,;\t]))");
  Metric time = time_metric();
  time.usual.drop_first = 1;
  out.results.rows_are_launches = true;
  out.each_line([&](std::string_view line) {
    char separator = 0;
    if (!start.is_in(line, &separator)) return;
    const auto fields = benchview_fields(line, separator);
    if (fields.size() != 4) {
      out.fail(fmt::format("the row has {}, and should have 4", count_of(fields.size(), "field")));
    }
    out.add(out.identify(fields[2], fields[1]), time, out.number(fields[3]) * 1e-3);
  });
}

}  // namespace perfgate::formats
