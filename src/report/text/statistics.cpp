#include "report/text/statistics.hpp"

#include <fmt/format.h>

#include "report/text/columns.hpp"
#include "report/text/wording.hpp"
#include "stats/intervals.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {

std::string statistics_table(const Report& report) {
  std::vector<Cells> rows{{"benchmark", "metric", "side", "n", "min", "max", "median", "mean",
                           "stddev", "stderr", "95% interval of the mean"}};
  for (const Result* const result : worst_first(report)) {
    for (const Side side : both_sides) {
      const Summary& summary = result->sides[side];
      if (summary.samples.empty()) continue;
      const auto figure = [&](double value) {
        return printable_line(format_value(value, result->unit, summary.median));
      };
      const auto spread = [&](std::optional<double> value) {
        return value ? printable_line(format_value(*value, result->unit)) : "-";
      };
      std::string interval = "-";
      if (summary.samples.size() > 1) {
        const auto [low, high] = stats::mean_interval_t(summary.samples, 0.05);
        interval = fmt::format("[{}, {}]", figure(low), figure(high));
      }
      rows.push_back({printable_line(result->benchmark), printable_line(result->metric),
                      name_of(side), std::to_string(summary.samples.size()), figure(summary.min),
                      figure(summary.max), figure(summary.median), figure(summary.mean),
                      spread(summary.stddev), spread(summary.standard_error), interval});
    }
  }
  return rows.size() > 1 ? join(align_columns(rows, "<<<>>>>>>>>"), "\n") + "\n" : "";
}

}  // namespace perfgate::report
