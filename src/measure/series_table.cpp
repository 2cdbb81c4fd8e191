#include "measure/series_table.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "stats/descriptive.hpp"

namespace perfgate::measure {

Series& SeriesTable::at(const std::string& benchmark, const Metric& metric) {
  const auto [place, is_new] = index_.try_emplace({benchmark, metric.name}, series_.size());
  if (is_new) series_.push_back({.subject = {benchmark, group_, metric, origin_}});
  return series_[place->second];
}

Series* SeriesTable::agreeing_series(Side side, const Reading& reading) {
  Series& series = at(reading.benchmark, reading.metric);
  Metric& known = series.subject.metric;
  const Metric& given = reading.metric;
  const auto describe = [](const Metric& metric) {
    return quote(metric.unit) +
           (metric.better ? " (" + name_of(*metric.better) + " is better)" : "");
  };
  if (known.unit == given.unit &&
      (!known.better || !given.better || known.better == given.better)) {
    if (given.better) known.better = given.better;
    return &series;
  }
  // Always head's fault: excusing a broken base must not excuse a change of meaning.
  series.fault = {FaultKind::unmeasurable, Side::head,
                  fmt::format("{} reports {} of {} in {}, and an earlier result is in {}\n"
                              "fix: report it in one kind of unit, or give the new quantity a new "
                              "name",
                              name_of(side), quote(given.name), quote(reading.benchmark),
                              describe(given), describe(known))};
  return nullptr;
}

void SeriesTable::add_run(Side side, const Reading& reading) {
  if (Series* const series = agreeing_series(side, reading)) {
    series->values[side].push_back(stats::median(reading.values));
  }
}

void SeriesTable::add_repetitions(Side side, const Reading& reading) {
  if (Series* const series = agreeing_series(side, reading)) {
    auto& values = series->values[side];
    values.insert(values.end(), reading.values.begin(), reading.values.end());
  }
}

}  // namespace perfgate::measure
