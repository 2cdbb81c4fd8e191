#include "app/judge/judge.hpp"

#include <fmt/format.h>

#include "app/advice.hpp"
#include "app/judge/result_files.hpp"
#include "app/pair/acceptances.hpp"
#include "app/pair/causes.hpp"
#include "app/setup/setup.hpp"
#include "policy/evidence/allowance.hpp"
#include "policy/verdict/judge.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"
#include "workload/readings/region_series.hpp"
#include "workload/readings/series_table.hpp"

namespace perfgate::app {
namespace {

// How many files of each side have a benchmark. Those that it is missing from may be other parts
// of the same run, as where a harness writes a file for each class.
class FileCounts {
 public:
  explicit FileCounts(const Sides<Runs>& runs) {
    if (runs.base.size() == 1 && runs.head.size() == 1) return;
    for (const Side side : both_sides) {
      for (const formats::Results& run : runs[side]) {
        std::set<Identity> own;
        workload::add_identities(run, own);
        for (const Identity& identity : own)
          most_[side] = std::max(most_[side], ++counts_[identity][side]);
      }
    }
  }

  // Then its rows are the samples. Otherwise each file is one.
  [[nodiscard]] bool has_one_run(const Identity& identity) const {
    const Sides<std::size_t> count = value_at(counts_, identity, most_);
    return std::max(count.base, count.head) == 1;
  }
  [[nodiscard]] std::size_t runs_of(Side side) const { return most_[side]; }

 private:
  std::map<Identity, Sides<std::size_t>> counts_;
  Sides<std::size_t> most_{1, 1};
};

Measurements read_measurements(const JudgeRequest& request, const Setup& setup) {
  std::vector<int> statuses = request.exit_statuses;
  statuses.push_back(0);
  Sides<Runs> runs{read_side(request.paths.base, request.format, request.main_loop, statuses),
                   read_side(request.paths.head, request.format, request.main_loop, statuses)};
  Remarks remarks;
  check_alike(runs, remarks);
  match_names(runs, setup.plan.renames, remarks);
  const FileCounts files(runs);
  workload::SeriesTable table(Origin::files, setup.policy);
  table.reserve(runs.head.front().readings.size());
  workload::RegionSeries regions(setup.policy, "");
  for (const Side side : both_sides) regions.choose_from(runs[side].front());
  for (const Side side : both_sides) {
    for (const formats::Results& run : runs[side]) {
      for (const Reading& reading : run.readings) {
        files.has_one_run(reading.identity) ? table.add_repetitions(side, reading)
                                            : table.add_run(side, reading);
      }
      for (const formats::Absence& absence : run.absences) table.add_absence(side, absence);
      regions.add_run(side, run, table);
    }
  }
  if (const std::string notice = table.notice(); !notice.empty()) remarks.notices.push_back(notice);

  std::error_code unknown;
  if (fs::equivalent(request.paths.base, request.paths.head, unknown)) {
    remarks.warn({WarningKind::same_file, "Both sides are the same file, so no change can show."});
  }
  const std::string repetitions =
      "Each side has a benchmark in a single file, so its repetitions are the samples. If one "
      "process made them, they share its luck and the interval is too narrow; a folder with a file "
      "per run is safer.";
  Measured all{.series = std::move(table).finished(),
               .profiles = regions.mean_profiles(),
               .allowed = request.allowed};
  for (Series& series : all.series) {
    series.is_picked = setup.selection.picks(series.subject);
    if (!series.is_picked) continue;
    const bool single = files.has_one_run(series.subject.identity());
    if (single && !runs.head.front().rows_are_launches && series.values.base.size() > 1 &&
        series.values.head.size() > 1) {
      series.notes.push_back(repetitions);
      add_once(remarks.notices, repetitions);
    }
    for (const Side side : both_sides) {
      const std::size_t count = series.values[side].size();
      if (single || count == 0 || count >= files.runs_of(side)) continue;
      series.notes.push_back(fmt::format("Only {} of {}'s {} runs have this metric.", count,
                                         name_of(side), files.runs_of(side)));
    }
  }
  Measurements measurements{.remarks = std::move(remarks)};
  measurements.benchmarks.push_back(std::move(all));
  policy::record_stops(measurements, setup.policy);
  return measurements;
}

}  // namespace

Answer run(const JudgeRequest& request, Session& session) {
  return attempt(session.heading, [&](Report& report) {
    report.seed = request.seed;
    report.sources = {{.name = request.paths.base}, {.name = request.paths.head}};
    Setup setup = load_setup(request.rules);
    setup.replaced.add(setup.plan.benchmarks);
    setup.policy.accepted = accepted_by_flags(request.accept);
    report.policy = setup.policy.name;

    const Measurements measurements = read_measurements(request, setup);
    const Measured& all = measurements.benchmarks.front();
    report.remarks = measurements.remarks;
    setup.check_names({transformed(all.series, &Series::subject)});
    report.add_findings(policy::judge(measurements, setup.policy));
    if (all.profiles) add_causes(report.results, *all.profiles);
    add_ways_to_accept(report, "", nullptr);
  });
}

}  // namespace perfgate::app
