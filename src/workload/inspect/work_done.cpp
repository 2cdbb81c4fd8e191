#include "workload/inspect/work_done.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "util/units.hpp"
#include "workload/inspect/changed_files.hpp"

namespace perfgate::workload {
namespace {

std::string first_difference(const std::string& one, Side one_side, const std::string& two,
                             Side two_side) {
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(one, two).in1 - one.begin());
  const std::size_t start = at == 0 ? 0 : one.rfind('\n', at - 1) + 1;
  const auto line = [&](const std::string& text, Side side) {
    return fmt::format(
        "\n  {}, line {}: {}", name_of(side), std::ranges::count(one.substr(0, start), '\n') + 1,
        start < text.size() ? quote(first_line(text.substr(start))) : "the output has ended");
  };
  return one == two ? "" : line(one, one_side) + line(two, two_side);
}

// The files that a launch wrote and left, apart from Python's compiled modules.
std::set<fs::path> left_by(const os::FileUse& use) {
  std::set<fs::path> files;
  for (const fs::path& file : use.written) {
    std::error_code unknown;
    if (source_of(file) == file && fs::is_regular_file(file, unknown)) files.insert(file);
  }
  return files;
}

// What a first launch wrote and a later one did not write again, if it wrote less.
std::set<fs::path> kept_from(const Run& first, const Run& later) {
  if (!first.file_use || !later.file_use) return {};
  std::set<fs::path> kept = left_by(*first.file_use);
  const std::set<fs::path> again = left_by(*later.file_use);
  if (again.size() >= kept.size()) return {};
  for (const fs::path& file : again) kept.erase(file);
  return kept;
}

}  // namespace

std::optional<Fault> SameOutput::check(const std::string& title, Side side, std::string printed,
                                       const fs::path& entry) {
  constexpr std::size_t bytes_kept = 1 << 16;
  printed = replace_all(std::move(printed), entry.string(), "...");
  const std::size_t hash = std::hash<std::string>()(printed);
  printed.resize(std::min(printed.size(), bytes_kept));
  if (!hash_) {
    hash_ = hash;
    start_ = std::move(printed);
    first_ = side;
  }
  if (hash == hash_) return std::nullopt;
  return Fault{
      FaultKind::unmeasurable,
      Side::head,
      {side == first_
           ? fmt::format("on {}, what {} prints differs from launch to launch", name_of(side),
                         quote(title))
           : fmt::format("on head, {} does not print what it prints on base", quote(title)),
       "find why; if that is intended, or it prints a time or the like, remove 'same_output'",
       first_difference(start_, first_, printed, side)}};
}

void Yield::note(const os::Finished& finished) {
  least_seconds = std::min(least_seconds, finished.usage.wall_seconds);
  output_bytes = finished.output_bytes;
  error_bytes = finished.error_bytes;
  if (!finished.file_use) return;
  file_bytes = 0;
  for (const fs::path& file : left_by(*finished.file_use)) {
    std::error_code gone;
    if (const std::uintmax_t bytes = fs::file_size(file, gone); !gone) file_bytes += bytes;
  }
}

std::optional<Warning> warn_of_less_output(const std::string& title, const Sides<Yield>& yields) {
  constexpr double least_gain_seconds = 0.005;
  const auto& [base, head] = yields;
  if (std::isinf(base.least_seconds) ||
      2 * head.least_seconds + least_gain_seconds > base.least_seconds)
    return std::nullopt;
  const auto sizes = [](std::uintmax_t on_head, std::uintmax_t on_base) {
    return fmt::format("{} where base has {}", format_value(static_cast<double>(on_head), "B"),
                       format_value(static_cast<double>(on_base), "B"));
  };
  std::string sign;
  if (2 * head.output_bytes < base.output_bytes) {
    sign = "prints much less: " + sizes(head.output_bytes, base.output_bytes);
  } else if (2 * head.file_bytes < base.file_bytes) {
    sign = "writes much less to files: " + sizes(head.file_bytes, base.file_bytes);
  } else if (head.error_bytes > 2 * base.error_bytes) {
    sign = "prints new errors: " + sizes(head.error_bytes, base.error_bytes);
  } else {
    return std::nullopt;
  }
  return Warning{WarningKind::less_output,
                 fmt::format("On head, {} takes under half the time and {}. It may not be doing "
                             "its work: 'expect' or 'same_output' can make sure.",
                             quote(title), sign)};
}

bool may_be_cached(const Run& first, const Run& later) {
  constexpr double least_saving_seconds = 0.05;
  return !later.fault && first.file_use && later.usage.wall_seconds > 0 &&
         first.usage.wall_seconds > std::max(4 * later.usage.wall_seconds,
                                             later.usage.wall_seconds + least_saving_seconds) &&
         !left_by(*first.file_use).empty();
}

std::optional<Doubt> doubt_of_cached_result(const std::string& title, const Sides<Run>& first,
                                            const Sides<Run>& later,
                                            const workspace::Workspace& workspace) {
  const Sides<std::set<fs::path>> kept{kept_from(first.base, later.base),
                                       kept_from(first.head, later.head)};
  for (const Side side : {Side::head, Side::base}) {
    const auto& use = later[side].file_use;
    if (!use || kept[side].empty() || !may_be_cached(first[side], later[side])) continue;
    bool runs_own_code = false;
    bool was_a_build = use->ran_what_it_wrote;
    for (const auto& [file, how] : use->files) {
      if (!is_code(source_of(file), how)) continue;
      runs_own_code = runs_own_code || path_within(file, workspace.tree(side).site.entry);
      was_a_build = was_a_build || kept[side].contains(file);
    }
    if (was_a_build) continue;

    // Otherwise the first launch may only have made the input.
    constexpr double least_loss_seconds = 0.1;
    const Sides<double> seconds{first.base.usage.wall_seconds, first.head.usage.wall_seconds};
    const bool hides_a_loss =
        !kept.base.empty() &&
        seconds.head > std::max(2 * seconds.base, seconds.base + least_loss_seconds);
    return Doubt{
        WarningKind::cached_result,
        !runs_own_code || hides_a_loss,
        {fmt::format("{} seems to keep its result: on {}, its first launch took {} and wrote {}, "
                     "and a later one took {}",
                     quote(title), name_of(side), format_value(seconds[side], "s"),
                     quote(kept[side].begin()->filename().string()),
                     format_value(later[side].usage.wall_seconds, "s")),
         "remove what it keeps in 'prepare', or run the program itself; make an input in 'setup'"}};
  }
  return std::nullopt;
}

}  // namespace perfgate::workload
