#include "gate/judge_files.hpp"

#include <fmt/format.h>

#include "gate/acceptances.hpp"
#include "gate/causes.hpp"
#include "gate/result_files.hpp"
#include "gate/setup.hpp"
#include "measure/region_series.hpp"
#include "measure/series_table.hpp"
#include "policy/suite.hpp"
#include "util/text.hpp"

namespace perfgate::gate {
namespace {

// Rows that are each a launch of their own are samples, even if the side has a file for each name.
bool takes_repetitions(const Sides<Runs>& runs) {
  if (runs.base.size() == 1 && runs.head.size() == 1) return true;
  for (const Side side : both_sides) {
    std::set<Identity> seen;
    for (const formats::Results& run : runs[side]) {
      if (!run.rows_are_launches) return false;
      for (const Reading& reading : run.readings) {
        if (!seen.insert(reading.identity).second) return false;
      }
    }
  }
  return true;
}

}  // namespace

void judge_files(const Request& request, Report& report) {
  report.sources = {{.name = request.names.base}, {.name = request.names.head}};
  Setup setup = load_setup(request);
  setup.replaced.add(setup.plan.benchmarks);
  report.policy = setup.policy.name;

  Sides<Runs> runs{read_side(request.names.base, request.format, request.main_loop),
                   read_side(request.names.head, request.format, request.main_loop)};
  check_alike(runs, report);
  match_names(runs, setup.plan.renames, report);
  const bool single = takes_repetitions(runs);
  measure::SeriesTable table(Origin::files);
  measure::RegionSeries regions(setup.policy, "");
  for (const Side side : both_sides) regions.choose_from(runs[side].front());
  for (const Side side : both_sides) {
    for (const formats::Results& run : runs[side]) {
      for (const Reading& reading : run.readings) {
        single ? table.add_repetitions(side, reading) : table.add_run(side, reading);
      }
      for (const formats::Absence& absence : run.absences) table.add_absence(side, absence);
      regions.add_run(side, run, table);
    }
  }
  if (const std::string notice = table.notice(); !notice.empty())
    report.remarks.notices.push_back(notice);

  std::error_code unknown;
  if (fs::equivalent(request.names.base, request.names.head, unknown)) {
    report.remarks.warnings.emplace_back("Both sides are the same file, so no change can show.");
  }
  const std::string repetitions =
      "Each side is a single file, so its repetitions are the samples. If one process made them, "
      "they share its luck and the interval is too narrow; a folder with a file per run is safer.";
  Names names;
  std::vector<Series> suite;
  for (Series& series : table.finished()) {
    names.subjects.push_back(series.subject);
    if (!request.measuring.selection.picks(series.subject)) continue;
    if (single && !runs.head.front().rows_are_launches && series.values.base.size() > 1 &&
        series.values.head.size() > 1) {
      series.notes.push_back(repetitions);
      add_once(report.remarks.notices, repetitions);
    }
    for (const Side side : both_sides) {
      const std::size_t count = series.values[side].size();
      if (single || count == 0 || count >= runs[side].size()) continue;
      series.notes.push_back(fmt::format("Only {} of {}'s {} files have this metric.", count,
                                         name_of(side), runs[side].size()));
    }
    suite.push_back(std::move(series));
  }
  setup.check_names(request.measuring.selection, names);
  policy::judge_suite(suite, setup.policy, accepted_by_flags(request.accept), report);
  if (const auto profiles = regions.mean_profiles()) add_causes(*profiles, report);
}

}  // namespace perfgate::gate
