#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/profiles/profile_builder.hpp"
#include "model/profile.hpp"
#include "policy/policy.hpp"
#include "workload/readings/series_table.hpp"

namespace perfgate::workload {

// Follows regions through the runs of a profiled benchmark. A profile can have thousands, so only
// these get a series: those that a rule singles out, which are gated, and a main loop's largest.
class RegionSeries {
 public:
  // `group` and `table` are as in a Subject.
  RegionSeries(const policy::Policy& policy, std::string group, const std::string& table = "");

  // For each side's first run, before either is added.
  void choose_from(const formats::Results& run);
  // Does nothing unless the run is a profile.
  void add_run(Side side, const formats::Results& run, SeriesTable& table);

  // Empty unless both sides had a profile.
  [[nodiscard]] std::optional<Profiles> mean_profiles() const;

 private:
  using Key = std::pair<std::string, std::string>;  // Metric and region.

  [[nodiscard]] Identity identity_of(const std::string& region) const;
  void follow_named_regions(const formats::Results& run);
  void follow(const formats::Results& run, const formats::RegionFigures& figures,
              const std::string& region, bool gated);
  void fill_gaps(Side side, const Key& key, std::size_t runs, SeriesTable& table);

  std::string group_;
  std::vector<const policy::Layer*> rules_;  // Those that do not name the total.
  std::map<Key, Metric> followed_;
  // By metric, then run: the most that a region can have cost which that run does not list.
  Sides<std::map<std::string, std::vector<std::optional<double>>>> bounds_;
  Sides<formats::ProfileBuilder> sums_{formats::ProfileBuilder(), formats::ProfileBuilder()};
};

}  // namespace perfgate::workload
