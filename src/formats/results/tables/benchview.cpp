#include <fmt/format.h>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"
#include "formats/results/tables/decimal_mark.hpp"

namespace perfgate::formats {
namespace {

// A spreadsheet may have changed the separator, and added quotes and empty cells.
std::vector<std::string> benchview_fields(std::string_view line, char separator) {
  std::string unquoted(line);
  std::erase(unquoted, '"');
  std::vector<std::string> fields = split_and_trim(unquoted, separator);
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
  char separator = 0;
  DecimalMark mark;
  out.each_line([&](std::string_view line) {
    if (start.is_in(line, &separator) && separator == ';')
      mark.learn_from(benchview_fields(line, separator).back());
  });
  out.each_line([&](std::string_view line) {
    if (!start.is_in(line, &separator)) return;
    const auto fields = benchview_fields(line, separator);
    if (fields.size() != 4) {
      out.fail(fmt::format("the row has {}, and should have 4", count_of(fields.size(), "field")));
    }
    const double milliseconds =
        separator == ';' ? mark.read(fields[3], time, out) : out.figure(fields[3], time);
    Reading* const reading = out.add(out.identify(fields[2], fields[1]), time, milliseconds * 1e-3);
    if (separator == ';') mark.note_in(reading, fields[3]);
  });
}

}  // namespace perfgate::formats
