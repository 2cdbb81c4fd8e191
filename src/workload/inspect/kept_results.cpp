#include "workload/inspect/kept_results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "git/snapshot.hpp"
#include "util/units.hpp"
#include "workload/inspect/work_done.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workload {
namespace {

bool may_be_cached(const Run& first, const Run& later) {
  constexpr double least_saving_seconds = 0.05;
  const double seconds = later.usage.wall_seconds;
  return !later.fault && first.file_use && seconds > 0 &&
         first.usage.wall_seconds > std::max(4 * seconds, seconds + least_saving_seconds) &&
         !left_by(*first.file_use).empty();
}

bool shows_a_loss(const Sides<Run>& runs) {
  constexpr double least_loss_seconds = 0.2;
  const double base = runs.base.usage.wall_seconds;
  return base > 0 && runs.head.usage.wall_seconds > std::max(2 * base, base + least_loss_seconds);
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

// Whether a later launch runs code that the first one made, or that it makes itself.
bool runs_what_was_built(const os::FileUse& later, const std::set<fs::path>& kept) {
  return later.ran_what_it_wrote || std::ranges::any_of(later.files, [&](const auto& each) {
           return kept.contains(each.first) && workspace::is_code(each.first, each.second);
         });
}

}  // namespace

KeptResults::KeptResults(std::string title, const std::string& definition,
                         const workspace::Workspace& workspace)
    : title_(std::move(title)),
      workspace_(workspace),
      memory_(workspace.tree(Side::head).site.entry /
              ("kept-" + git::hash_text(title_ + definition))) {}

bool KeptResults::is_own(Side side, const fs::path& file) const {
  return path_within(file, workspace_.tree(side).site.entry).has_value();
}

std::optional<Doubt> KeptResults::take_first(const Sides<Run>& runs) {
  for (const Side side : both_sides) {
    const auto& use = runs[side].file_use;
    first_[side] = {.usage = runs[side].usage, .file_use = use};
    for (const fs::path& file : use ? left_by(*use) : std::set<fs::path>())
      first_states_[file] = size_and_date_of(file);
  }
  for (const Side side : both_sides) {
    const auto& own = runs[side].file_use;
    const auto& theirs = runs[other(side)].file_use;
    if (!own || !theirs) continue;
    for (const auto& [file, how] : own->files) {
      if (!theirs->written.contains(file) || !workspace::is_code(file, how) ||
          !workspace::may_be_the_program(file))
        continue;
      return remembered(
          {WarningKind::shared_build_output,
           true,
           {fmt::format("on {}, {} runs {}, which its launch on {} made", name_of(side),
                        quote(title_), quote(file), name_of(other(side))),
            "build under [build], and inside the tree"}},
          file);
    }
  }
  return recall();
}

std::optional<Doubt> KeptResults::take_second(const Sides<Run>& runs,
                                              const WatchedPair& watched_pair) {
  std::optional<Doubt> doubt;
  // A cold start, or a stall, is no reason for more launches.
  const bool kept_a_file = std::ranges::any_of(
      first_states_, [](const auto& each) { return size_and_date_of(each.first) == each.second; });
  if ((may_be_cached(first_.base, runs.base) && kept_a_file) ||
      (may_be_cached(first_.head, runs.head) && (kept_a_file || shows_a_loss(first_)))) {
    const Sides<Run> later = watched_pair();
    const bool may_hide_a_loss = may_be_cached(first_.head, later.head) && shows_a_loss(first_);
    const std::set<fs::path> left = left_by(first_.head.file_use.value_or(os::FileUse()));
    doubt = examine(Side::head, later, may_hide_a_loss, watched_pair);
    if (!doubt) doubt = examine(Side::base, later, may_hide_a_loss, watched_pair);
    if (may_hide_a_loss && !(doubt && doubt->is_firm)) {
      const Sides<Run> again = run_afresh(watched_pair);
      if (shows_a_loss(again) && may_be_cached(again.head, later.head))
        doubt = doubt_of(Side::head, *left.rbegin(), later.head, true);
    }
  }
  first_ = {};
  first_states_.clear();
  return doubt;
}

std::optional<Doubt> KeptResults::examine(Side side, const Sides<Run>& later, bool may_hide_a_loss,
                                          const WatchedPair& watched_pair) const {
  const auto& use = later[side].file_use;
  const std::set<fs::path> kept = kept_from(first_[side], later[side]);
  if (!use || kept.empty() || !may_be_cached(first_[side], later[side]) ||
      runs_what_was_built(*use, kept))
    return std::nullopt;
  // Otherwise the first launch may only have made the input.
  const bool runs_no_own_code = std::ranges::none_of(use->files, [&](const auto& each) {
    return is_own(side, each.first) &&
           workspace::is_code(workspace::source_of(each.first), each.second);
  });
  const auto outside =
      std::ranges::find_if(kept, [&](const fs::path& file) { return !is_own(side, file); });
  if (outside == kept.end()) {
    constexpr double longest_stall_seconds = 1;
    const auto& first = first_[side].file_use;
    const bool can_be_tried = first && std::ranges::includes(first->created, kept);
    if (can_be_tried && first_[side].usage.wall_seconds < longest_stall_seconds &&
        !may_be_cached(run_afresh(watched_pair)[side], later[side]))
      return std::nullopt;
    return doubt_of(side, *kept.begin(), later[side], runs_no_own_code);
  }
  // What only one side wrote may be a cache that the first to run had to fill.
  const bool hides_a_loss = may_hide_a_loss && !kept_from(first_.base, later.base).empty();
  return remembered(doubt_of(side, *outside, later[side], runs_no_own_code || hides_a_loss),
                    *outside);
}

Sides<Run> KeptResults::run_afresh(const WatchedPair& watched_pair) const {
  for (const Side side : both_sides) {
    const auto& use = first_[side].file_use;
    if (!use) continue;
    for (const fs::path& file : use->created) {
      if (is_own(side, file) && workspace::source_of(file) == file) remove_tree(file);
    }
  }
  return watched_pair();
}

Doubt KeptResults::doubt_of(Side side, const fs::path& kept, const Run& later, bool is_firm) const {
  return {
      WarningKind::cached_result,
      is_firm,
      {fmt::format("{} seems to keep its result: on {}, its first launch took {} and wrote {}, and "
                   "a later one took {}",
                   quote(title_), name_of(side), format_value(first_[side].usage.wall_seconds, "s"),
                   quote(kept.filename()), format_value(later.usage.wall_seconds, "s")),
       "remove what it keeps in 'prepare', or run the program itself; make an input in 'setup'"}};
}

Doubt KeptResults::remembered(Doubt doubt, const fs::path& kept) const {
  publish_file(memory_, join({kept.string(), name_of(doubt.kind), doubt.is_firm ? "firm" : "weak",
                              doubt.problem.cause, doubt.problem.fix},
                             std::string(1, '\0')));
  return doubt;
}

std::optional<Doubt> KeptResults::recall() const {
  constexpr std::size_t fields = 5;
  const auto saved = split(fs::exists(memory_) ? read_file(memory_) : "", '\0');
  if (saved.size() != fields || !fs::exists(saved[0])) return std::nullopt;
  return Doubt{named<WarningKind>(saved[1]).value_or(WarningKind::other),
               saved[2] == "firm",
               {"as an earlier run found, " + saved[3], saved[4]}};
}

}  // namespace perfgate::workload
