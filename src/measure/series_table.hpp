#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/series.hpp"

namespace perfgate::measure {

// Gathers readings into a series for each benchmark and metric, in order of first appearance.
class SeriesTable {
 public:
  explicit SeriesTable(Origin origin, std::string group = "")
      : origin_(origin), group_(std::move(group)) {}

  // The series for this benchmark and metric, made empty if it is new.
  Series& at(const std::string& benchmark, const Metric& metric);

  // One run is one sample: repetitions inside it share its luck, so they become their median.
  void add_run(Side side, const Reading& reading);
  // Takes each repetition as a sample.
  void add_repetitions(Side side, const Reading& reading);

  std::vector<Series>& series() { return series_; }
  [[nodiscard]] const std::vector<Series>& series() const { return series_; }

 private:
  // Null, with a fault in the series, if the reading's unit or direction is not the series'.
  Series* agreeing_series(Side side, const Reading& reading);

  Origin origin_;
  std::string group_;
  std::vector<Series> series_;
  std::map<std::pair<std::string, std::string>, std::size_t> index_;
};

}  // namespace perfgate::measure
