#include "workload/inspect/inner_failures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace perfgate::workload {
namespace {

// The text of the side's own shell scripts that a launch used.
std::string scripts_in(const os::FileUse& use, const workspace::Site& site) {
  std::string all;
  for (const auto& [file, how] : use.files) {
    if (!path_within(file, site.entry) || (how != os::Use::executed && file.extension() != ".sh"))
      continue;
    std::string text(mebibyte / 4, '\0');
    std::ifstream(file).read(text.data(), static_cast<std::streamsize>(text.size() - 1));
    if (text.starts_with("#!") || file.extension() == ".sh") (all += '\n') += text.c_str();
  }
  return all;
}

}  // namespace

InnerFailures::InnerFailures(std::string title, std::string script, std::vector<int> good_statuses)
    : title_(std::move(title)),
      script_(std::move(script)),
      good_statuses_(std::move(good_statuses)) {}

void InnerFailures::note(Side side, const os::Finished& finished, const workspace::Site& site) {
  has_base_ = has_base_ || side == Side::base;
  Record& record = records_[side];
  record.last = finished.inner_failures;
  std::erase_if(record.last, [&](const os::InnerFailure& failure) {
    return std::ranges::count(good_statuses_, failure.exit_code().value_or(-1)) > 0 ||
           (failure.is_routine() && !failure.is_top_level);
  });
  record.last_lines = record.last.empty() && !finished.file_use ? "" : finished.last_lines(10);
  Counts counts;
  for (const os::InnerFailure& failure : record.last) {
    std::size_t& most = record.most[{failure.program, failure.status}];
    most = std::max(most, ++counts[{failure.program, failure.status}]);
  }
  record.missing = finished.file_use ? os::missing_program(
                                           finished, script_ + scripts_in(*finished.file_use, site))
                                     : std::nullopt;
}

const os::InnerFailure* InnerFailures::excess_on(Side side) const {
  const os::InnerFailure* found = nullptr;
  Counts counts;
  const Counts& others = records_[other(side)].most;
  for (const os::InnerFailure& failure : records_[side].last) {
    const auto known = others.find({failure.program, failure.status});
    if (++counts[{failure.program, failure.status}] <= (known == others.end() ? 0 : known->second))
      continue;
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
         {fmt::format("on {}, {} calls {}, which is missing or cannot be started", name_of(side),
                      quote(title_),
                      record.missing->empty() ? "a program" : quote(*record.missing)),
          "build it under [build], install it, or correct its path", record.last_lines}});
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
    return !failure.is_routine() && (failure.is_top_level || failure.is_crash());
  });
  if (side == Side::head && excess == nullptr && !record.missing && notable != record.last.end() &&
      script_.find("||") == std::string::npos) {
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
