#include "gate/judge_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/formats.hpp"
#include "gate/acceptances.hpp"
#include "gate/setup.hpp"
#include "measure/series_table.hpp"
#include "policy/suite.hpp"
#include "process/signals.hpp"

namespace perfgate::gate {
namespace {

// In the order of the runs: run2 before run10.
std::vector<fs::path> files_of(const fs::path& side) {
  std::error_code unknown;
  if (!fs::is_directory(side, unknown)) return {side};
  std::vector<fs::path> files;
  for (const auto& item : fs::directory_iterator(side)) {
    if (!item.is_directory() && !item.path().filename().string().starts_with('.')) {
      files.push_back(item.path());
    }
  }
  if (files.empty()) {
    throw Error(fmt::format("the folder {} has no files", quote(side.string())),
                "put one results file for each run directly in it");
  }
  std::sort(files.begin(), files.end(), [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

}  // namespace

void judge_files(const Request& request, Comparison& comparison) {
  comparison.sources = {{.name = request.names.base}, {.name = request.names.head}};
  Setup setup = load_setup(request);
  setup.replaced.add(setup.plan.benchmarks);
  comparison.policy = setup.policy.name;

  const Sides<std::vector<fs::path>> files{files_of(request.names.base),
                                           files_of(request.names.head)};
  const bool single = files.base.size() == 1 && files.head.size() == 1;
  measure::SeriesTable table(Origin::files);
  for (const Side side : both_sides) {
    for (const fs::path& file : files[side]) {
      process::throw_if_interrupted();
      const std::string text = read_file(file);
      for (const Reading& reading : formats::read(request.format, {text, file.string()})) {
        single ? table.add_repetitions(side, reading) : table.add_run(side, reading);
      }
    }
  }

  std::error_code unknown;
  if (fs::equivalent(request.names.base, request.names.head, unknown)) {
    comparison.warnings.emplace_back("Both sides are the same file, so no change can show.");
  }
  const std::string repetitions =
      "Each side is a single file, so its repetitions are the samples. If one process made them, "
      "they share its luck and the interval is too narrow; a folder with a file per run is safer.";
  Names names;
  std::vector<Series> suite;
  for (Series& series : table.series()) {
    names.subjects.push_back(series.subject);
    if (!request.measuring.selection.picks(series.subject)) continue;
    if (single && series.values.base.size() > 1 && series.values.head.size() > 1) {
      series.notes.push_back(repetitions);
      add_once(comparison.notices, repetitions);
    }
    for (const Side side : both_sides) {
      const std::size_t count = series.values[side].size();
      if (count == 0 || count >= files[side].size()) continue;
      series.notes.push_back(fmt::format("Only {} of {}'s {} files have this metric.", count,
                                         name_of(side), files[side].size()));
    }
    suite.push_back(std::move(series));
  }
  setup.check_names(request.measuring.selection, names);
  policy::judge_suite(suite, setup.policy, accepted_by_flags(request.accept), comparison);
}

}  // namespace perfgate::gate
