#include "app/judge/result_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/folder.hpp"
#include "formats/profiles/profiles.hpp"
#include "util/text.hpp"
#include "workload/readings/settings.hpp"

namespace perfgate::app {
namespace {

// Go ends every name in the machine's number of CPUs, unless that is 1.
workload::Renamed across_suffixes(const Sides<Runs>& runs, const Sides<std::set<Identity>>& names) {
  const Sides<std::string> suffix{runs.base.front().name_suffix, runs.head.front().name_suffix};
  workload::Renamed renamed;
  if (suffix.base == suffix.head) return renamed;
  for (const Identity& old : names.base) {
    if (names.head.contains(old) || !old.name.ends_with(suffix.base)) return {};
    Identity now{old.name.substr(0, old.name.size() - suffix.base.size()) + suffix.head,
                 old.context};
    if (names.head.contains(now)) renamed.emplace(old, std::move(now));
  }
  return renamed;
}

// Whether a file gives a context can depend on whether standard error was saved with it.
void join_across_missing_contexts(const Sides<std::set<Identity>>& names,
                                  workload::Renamed& renamed) {
  const auto only = [](const std::set<Identity>& side, const std::string& name) -> const Identity* {
    const auto first = side.lower_bound({name});
    if (first == side.end() || first->name != name) return nullptr;
    return std::next(first) == side.end() || std::next(first)->name != name ? &*first : nullptr;
  };
  for (const Identity& old : names.base) {
    const Identity* const now = only(names.head, old.name);
    if (now != nullptr && only(names.base, old.name) != nullptr &&
        old.context.empty() != now->context.empty()) {
      renamed.emplace(old, *now);
    }
  }
}

bool all_list_the_same(const Sides<Runs>& runs) {
  const formats::Results& first = runs.base.front();
  const auto is_alike = [&](const formats::Results& run) {
    return run.absences.empty() && std::ranges::equal(run.readings, first.readings, {},
                                                      &Reading::identity, &Reading::identity);
  };
  return std::ranges::all_of(runs.base, is_alike) && std::ranges::all_of(runs.head, is_alike);
}

}  // namespace

Runs read_side(const fs::path& side, const std::string& format, const formats::MainLoop& loop,
               const std::vector<int>& good_statuses) {
  Runs runs;
  const bool by_content = format.empty() || format == formats::any_format;
  const bool has_loop = !loop.region.empty();
  if (has_loop || formats::is_profile_format(format) ||
      (by_content && formats::holds_profiles(side))) {
    const std::string profile_format = by_content ? "" : format;
    for (auto& run : formats::read_profile_runs(has_loop ? "tinyprofiler" : profile_format, side))
      runs.push_back(
          formats::results_of(std::move(run), has_loop ? std::optional(loop) : std::nullopt));
    return runs;
  }
  std::error_code unknown;
  if (fs::is_directory(side, unknown)) return formats::read_folder(format, side, good_statuses);
  runs.push_back(formats::read(format, {read_file(side), side.string(), good_statuses}));
  return runs;
}

void check_alike(const Sides<Runs>& runs, Remarks& remarks) {
  std::map<std::string, Sides<std::set<std::string>>> facts;
  Sides<std::set<std::string>> formats;
  for (const Side side : both_sides) {
    for (const formats::Results& run : runs[side]) {
      formats[side].insert(run.format);
      remarks.add(run.remarks());
      for (const auto& [key, value] : run.machine) facts[key][side].insert(value);
    }
  }
  const auto list = [](const std::set<std::string>& values) {
    return quote(join({values.begin(), values.end()}, ", "));
  };
  std::vector<std::string> differences;
  for (const auto& [key, values] : facts) {
    if (values.base.empty() || values.head.empty() || values.base == values.head) continue;
    differences.push_back(
        fmt::format("{} {} on base and {} on head", key, list(values.base), list(values.head)));
  }
  if (!differences.empty()) {
    remarks.warn(
        {WarningKind::different_machines, fmt::format("The results come from different machines, "
                                                      "which may be all that the change shows: {}.",
                                                      join(differences, "; "))});
  }
  const auto has_ending = [](const formats::Results& run) { return run.has_ending.value_or(true); };
  if (std::ranges::all_of(runs.base, has_ending) && !std::ranges::all_of(runs.head, has_ending)) {
    remarks.warn(
        {WarningKind::cut_off,
         "Head's output lacks the harness's last line, which base's has: it may have died, or be "
         "cut off."});
  }
  if (formats.base != formats.head) {
    remarks.warn({WarningKind::different_formats,
                  fmt::format("The files are in different formats: {} on base, and {} on head.",
                              list(formats.base), list(formats.head))});
  }
}

void match_names(Sides<Runs>& runs, const config::Renames& renames, Remarks& remarks) {
  formats::keep_programs_apart({runs.base, runs.head});
  workload::tell_settings_apart({runs.base, runs.head});
  if (all_list_the_same(runs)) return;
  Sides<std::set<Identity>> names;
  for (const Side side : both_sides) {
    for (const formats::Results& run : runs[side]) workload::add_identities(run, names[side]);
  }
  workload::Renamed renamed = across_suffixes(runs, names);
  if (!renamed.empty()) {
    const auto shown = [](const Runs& side) {
      return side.front().name_suffix.empty() ? "no number" : quote(side.front().name_suffix);
    };
    remarks.warn(
        {WarningKind::different_machines,
         fmt::format("Base's names end in {} and head's in {}. They were joined, taking that for "
                     "GOMAXPROCS: the results may come from different machines.",
                     shown(runs.base), shown(runs.head))});
  }
  renamed.merge(workload::renames_between(names, renames));
  join_across_missing_contexts(names, renamed);
  for (formats::Results& run : runs.base) workload::apply_renames(renamed, run);
}

}  // namespace perfgate::app
