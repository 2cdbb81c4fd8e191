#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formats/results.hpp"
#include "model/series.hpp"
#include "policy/policy.hpp"
#include "workload/readings/pairing.hpp"

namespace perfgate::workload {

// For an absence that is a failure.
Fault failure_in(const formats::Absence& absence, Side side);

// Gathers readings into a series for each benchmark and metric, in order of first appearance.
class SeriesTable {
 public:
  // `policy` must outlive this.
  SeriesTable(Origin origin, const policy::Policy& policy, std::string group = "",
              std::string table = "")
      : origin_(origin), policy_(policy), group_(std::move(group)), table_(std::move(table)) {}

  void reserve(std::size_t series) { series_.reserve(series); }

  // The series for this benchmark and metric, made empty if it is new.
  Series& at(const Identity& identity, const Metric& metric);

  // One run is one sample: repetitions inside it share its luck, so they become their median.
  void add_run(Side side, const Reading& reading);
  // Takes each repetition as a sample.
  void add_repetitions(Side side, const Reading& reading);
  void add_absence(Side side, const formats::Absence& absence);
  void drop_pair(std::size_t place);
  // Head's fault wins over base's, and otherwise the first.
  static void blame(Series& series, const Fault& fault);
  // A gap would pair each later value with the wrong partner, so it is a fault, or in a metric that
  // is not gated, the end of that series.
  void check_for_gaps(Side side, std::size_t runs);

  std::vector<Series>& series() { return series_; }
  [[nodiscard]] const std::vector<Series>& series() const { return series_; }
  // For judging. A benchmark that failed has one series, and one that was skipped says so.
  [[nodiscard]] std::vector<Series> finished() &&;
  // On the tests that were ignored and never ran. Empty if there are none.
  [[nodiscard]] std::string notice() const;

 private:
  // Null, with a fault in the series, if the reading's unit or direction is not the series'.
  Series* agreeing_series(Side side, const Reading& reading);
  void explain_absences(Series& series) const;

  using Key = std::pair<Identity, std::string>;

  Origin origin_;
  const policy::Policy& policy_;
  std::string group_;
  std::string table_;
  std::vector<Series> series_;
  std::unordered_map<Key, std::size_t, IdentityHash> index_;
  Sides<std::map<Identity, std::string>> failed_;   // The metric that carries the fault.
  Sides<std::map<Identity, std::string>> skipped_;  // The harness's message.
  Sides<std::map<Key, std::string>> not_finite_;
  std::map<Key, std::string> broken_off_;
  Pairing pairing_;
};

}  // namespace perfgate::workload
