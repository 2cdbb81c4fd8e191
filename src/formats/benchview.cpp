#include <fmt/format.h>

#include <algorithm>

#include "formats/expression.hpp"
#include "formats/readers.hpp"

namespace perfgate::formats {

bool is_benchview(std::string_view text) {
  static const Expression row(R"(^"?default"?,[^,\n]*[A-Za-z][^,\n]*,[^,\n]+,)");
  return row.is_in(text);
}

// default,SCENARIO,NAME,MILLISECONDS. Despite "throughput" in its file's name, it is a time.
void read_benchview(Collector& out) {
  Metric time = time_metric();
  time.usual.drop_first = 1;
  out.results.rows_are_launches = true;
  out.each_line([&](std::string_view line) {
    std::string unquoted(line);
    std::erase(unquoted, '"');
    const auto fields = split(unquoted, ',');
    if (fields.front() != "default") return;
    if (fields.size() != 4)
      out.fail(fmt::format("the row has {}, and should have 4", count_of(fields.size(), "field")));
    out.add(out.identify(fields[2], fields[1]), time, out.number(trim(fields[3])) * 1e-3);
  });
}

}  // namespace perfgate::formats
