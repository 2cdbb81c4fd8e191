#include "workload/inspect/work_done.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "util/secrets.hpp"
#include "util/units.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workload {
namespace {

std::string first_difference(const std::string& one, Side one_side, const std::string& two,
                             Side two_side) {
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(one, two).in1 - one.begin());
  const std::size_t start = at == 0 ? 0 : one.rfind('\n', at - 1) + 1;
  const auto line = [&](const std::string& text, Side side) {
    return fmt::format("\n  {}, line {}: {}", name_of(side),
                       std::ranges::count(one.substr(0, start), '\n') + 1,
                       start < text.size() ? quote(masked_output(first_line(text.substr(start))))
                                           : "the output has ended");
  };
  return one == two ? "" : line(one, one_side) + line(two, two_side);
}

}  // namespace

std::set<fs::path> left_by(const os::FileUse& use) {
  std::set<fs::path> files;
  for (const fs::path& file : use.written) {
    std::error_code unknown;
    if (workspace::source_of(file) == file && fs::is_regular_file(file, unknown))
      files.insert(file);
  }
  return files;
}

std::optional<Fault> SameOutput::check(const std::string& title, Side side, std::string printed,
                                       const fs::path& entry) {
  constexpr std::size_t bytes_kept = 1 << 16;
  printed = replace_all(std::move(printed), entry.string(), "...");
  const std::size_t hash = std::hash<std::string>()(printed);
  printed.resize(std::min(printed.size(), bytes_kept));
  if (!hash_) {
    hash_ = hash;
    start_ = printed;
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
  ++launches;
  least_seconds = std::min(least_seconds, finished.usage.wall_seconds);
  output_bytes = finished.output_bytes;
  error_bytes = finished.error_bytes;
  if (!finished.file_use) return;
  file_bytes = 0;
  const os::FileUse& use = *finished.file_use;
  for (const fs::path& file : left_by(use)) {
    if (!use.created.contains(file) && !use.overwritten.contains(file)) continue;  // A log.
    std::error_code gone;
    if (const std::uintmax_t bytes = fs::file_size(file, gone); !gone) file_bytes += bytes;
  }
}

std::optional<Warning> warn_of_less_output(const std::string& title, const Sides<Yield>& yields) {
  const auto& [base, head] = yields;
  // The best of very few launches may still have stalled.
  const double least_gain_seconds = base.launches < 3 ? 0.25 : 0.005;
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

std::optional<Fault> check_units_agree(const std::string& title, const UnreadUnits& more,
                                       UnreadUnits& all) {
  for (const auto& [key, units] : more) {
    std::set<std::string>& seen = all[key];
    seen.insert(units.begin(), units.end());
    if (seen.size() == 1) continue;
    return Fault{
        FaultKind::unmeasurable,
        Side::head,
        {fmt::format("{} prints {} with {} after one number and {} after another", quote(title),
                     quote(key.second), quote(*seen.begin()), quote(*seen.rbegin())),
         "give the metric a 'unit' of that kind, so that they are converted"}};
  }
  return std::nullopt;
}

}  // namespace perfgate::workload
