#include "workload/inspect/inner_failures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/lists.hpp"

namespace perfgate::workload {
namespace {

// With the side's own scripts that a launch used.
Script with_scripts_in(Script script, const os::FileUse& use, const workspace::Site& site) {
  for (const auto& [file, how] : use.files) {
    const bool is_known = file.extension() == ".sh" || Script::is_a_makefile(file) ||
                          file == site.folder / "package.json";
    if (path_within(file, site.has_a_tree() ? site.entry : site.folder) &&
        (how == os::Use::executed || is_known))
      script.add_file(file, text_of(file));
  }
  return script;
}

Script::Guard guard_of(const os::InnerFailure& failure, const Script& script) {
  const Script::Step* const step = failure.step_in(script);
  return step != nullptr ? step->guard : Script::Guard::none;
}

// A question that a script puts to a tool, and not to the program under test.
bool is_a_probe(const os::InnerFailure& failure, const Script& script, const fs::path& folder) {
  const bool names_own_file =
      std::ranges::any_of(words_of(failure.command), [&](const fs::path& word) {
        std::error_code odd;
        return word.is_relative() && fs::is_regular_file(folder / word, odd);
      });
  if (failure.is_crash() || (names_own_file && !failure.is_routine())) return false;
  return guard_of(failure, script) >=
         (failure.is_routine() ? Script::Guard::test : Script::Guard::distant);
}

}  // namespace

InnerFailures::InnerFailures(std::string title, Script command, std::vector<int> good_statuses)
    : title_(std::move(title)),
      command_(std::move(command)),
      good_statuses_(std::move(good_statuses)) {
  records_.base.script = records_.head.script = command_;
}

void InnerFailures::note(Side side, const os::Finished& finished, const workspace::Site& site) {
  has_base_ = has_base_ || side == Side::base;
  Record& record = records_[side];
  record.missing.reset();
  if (finished.file_use) {
    record.script = with_scripts_in(command_, *finished.file_use, site);
    record.missing = os::missing_program(finished, record.script);
  }
  record.last = finished.inner_failures;
  if (const auto crash = os::crash_told_in(finished.first_errors)) {
    has_seen_a_crash_ = has_seen_a_crash_ || finished.file_use || finished.inner_commands > 0;
    if (!has_seen_a_crash_) record.last.push_back(*crash);
  }
  std::erase_if(record.last, [&](const os::InnerFailure& failure) {
    return contains(good_statuses_, failure.exit_code().value_or(-1)) ||
           (failure.is_routine() && !failure.is_top_level) ||
           (failure.succeeded_later && record.script.retries()) ||
           is_a_probe(failure, record.script, site.folder);
  });
  record.last_lines = record.last.empty() && !finished.file_use ? "" : finished.last_lines(10);
  Counts counts;
  for (const os::InnerFailure& failure : record.last) {
    std::size_t& most = record.most[{failure.program, failure.status}];
    most = std::max(most, ++counts[{failure.program, failure.status}]);
  }
}

const os::InnerFailure* InnerFailures::excess_on(Side side) const {
  const os::InnerFailure* found = nullptr;
  Counts counts;
  const Counts& others = records_[other(side)].most;
  for (const os::InnerFailure& failure : records_[side].last) {
    const std::pair key{failure.program, failure.status};
    if (++counts[key] <= value_at(others, key)) continue;
    if (failure.is_crash()) return &failure;
    if (side == Side::head && has_base_ && found == nullptr) found = &failure;
  }
  return found;
}

std::vector<Doubt> InnerFailures::judge(Side side) {
  const Record& record = records_[side];
  std::vector<Doubt> doubts;
  if (record.missing) {
    doubts.push_back(
        {WarningKind::missing_program,
         true,
         {fmt::format("on {}, {} needs {}, which is missing or cannot be used", name_of(side),
                      quote(title_),
                      record.missing->empty() ? "a program" : quote(*record.missing)),
          "build it under [build], install it, or correct its path; the tree has no ignored files",
          record.last_lines}});
  }
  const auto firm = [&](const os::InnerFailure& failure, std::string_view addition) {
    doubts.push_back(
        {WarningKind::inner_failure,
         true,
         {fmt::format("on {}, inside {}, {}{}", name_of(side), quote(title_), failure.text(),
                      addition),
          "repair that; the shell goes on after it, so the time is not that of the work",
          record.last_lines}});
  };
  const os::InnerFailure* const excess = excess_on(side);
  if (side == Side::head) suspect_launches_ = excess != nullptr ? suspect_launches_ + 1 : 0;
  if (excess != nullptr && (excess->is_crash() || suspect_launches_ >= launches_to_be_sure))
    firm(*excess, excess->is_crash() ? "" : ", which base does not do");
  for (const os::InnerFailure& failure : record.last) {
    if (failure.is_crash() && failure.is_top_level) firm(failure, "");
  }

  const auto notable = std::ranges::find_if(record.last, [&](const os::InnerFailure& failure) {
    return failure.is_crash() ||
           (failure.exit_code() && !failure.is_routine() &&
            guard_of(failure, record.script) == Script::Guard::none &&
            (failure.is_top_level || failure.step_in(record.script) != nullptr));
  });
  if (side == Side::head && excess == nullptr && !record.missing && notable != record.last.end()) {
    doubts.push_back(
        {WarningKind::inner_failure,
         false,
         {fmt::format("inside {}, {} fails{}, so it may not do its work", quote(title_),
                      quote(notable->program), has_base_ ? " on both sides" : ""),
          "repair that, or list its status in 'exit_status'"}});
  }
  return doubts;
}

}  // namespace perfgate::workload
