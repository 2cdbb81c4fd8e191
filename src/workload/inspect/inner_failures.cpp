#include "workload/inspect/inner_failures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/lists.hpp"
#include "util/regex.hpp"
#include "workspace/footprint/footprint.hpp"

namespace perfgate::workload {
namespace {

// The text of the side's own scripts that a launch used.
std::string scripts_in(const os::FileUse& use, const workspace::Site& site) {
  std::string all;
  for (const auto& [file, how] : use.files) {
    const bool is_known = file.extension() == ".sh" || file.filename() == "Makefile" ||
                          file == site.folder / "package.json";
    if (!path_within(file, site.has_a_tree() ? site.entry : site.folder) ||
        (how != os::Use::executed && !is_known))
      continue;
    const std::string text = workspace::text_of(file);
    if (is_known || text.starts_with("#!")) (all += '\n') += text;
  }
  return all;
}

// Whether `scripts` has the command between the patterns `before` and `after`. It goes by the
// program's name, and the start of its first argument.
bool stands_between(const os::InnerFailure& failure, const char* before, const char* after,
                    const std::string& scripts) {
  constexpr std::size_t letters_compared = 8;
  const auto words = words_of(failure.command);
  if (words.empty()) return false;
  const auto name = std::ranges::find_if(
      words, [&](std::string_view word) { return word.ends_with(failure.program); });
  const bool has_argument = name != words.end() && name + 1 != words.end();
  const std::string argument(has_argument ? name[1].substr(0, letters_compared) : "");
  const ByteRegex pattern(
      fmt::format(R"({}\b{}{}{})", before, RE2::QuoteMeta(failure.program),
                  has_argument ? R"( +['"]?(?:\$|)" + RE2::QuoteMeta(argument) + ")" : "", after));
  return RE2::PartialMatch(scripts, pattern);
}

bool is_guarded(const os::InnerFailure& failure, const std::string& scripts) {
  return stands_between(failure, "", R"([^;\n]*\|\|)", scripts);
}

// A question that a script puts to a tool, and not to the program under test.
bool is_a_probe(const os::InnerFailure& failure, const std::string& scripts,
                const fs::path& folder) {
  const bool names_own_file =
      std::ranges::any_of(words_of(failure.command), [&](const fs::path& word) {
        std::error_code odd;
        return word.is_relative() && fs::is_regular_file(folder / word, odd);
      });
  if (failure.is_crash() || (names_own_file && !failure.is_routine())) return false;
  return stands_between(failure, R"(\b(?:if|elif|while|until) [^;\n]*)", "", scripts) ||
         (!failure.is_routine() && is_guarded(failure, scripts));
}

}  // namespace

InnerFailures::InnerFailures(std::string title, std::string script, std::vector<int> good_statuses)
    : title_(std::move(title)),
      script_(std::move(script)),
      good_statuses_(std::move(good_statuses)) {}

void InnerFailures::note(Side side, const os::Finished& finished, const workspace::Site& site) {
  has_base_ = has_base_ || side == Side::base;
  Record& record = records_[side];
  record.missing.reset();
  if (finished.file_use) {
    record.scripts = script_ + scripts_in(*finished.file_use, site);
    record.missing = os::missing_program(finished, record.scripts);
  }
  // Any other loop may give the same command line another input.
  static const ByteRegex retry(R"(\buntil |\bwhile +!|\bbreak\b)");
  record.last = finished.inner_failures;
  std::erase_if(record.last, [&](const os::InnerFailure& failure) {
    return contains(good_statuses_, failure.exit_code().value_or(-1)) ||
           (failure.is_routine() && !failure.is_top_level) ||
           (failure.succeeded_later && RE2::PartialMatch(record.scripts, retry)) ||
           is_a_probe(failure, record.scripts, site.folder);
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
           (failure.exit_code() && !failure.is_routine() && !is_guarded(failure, record.scripts) &&
            (failure.is_top_level || stands_between(failure, "", "", record.scripts)));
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
