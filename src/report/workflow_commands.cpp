#include "report/workflow_commands.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "report/text/errors.hpp"
#include "report/text/wording.hpp"
#include "util/text.hpp"

namespace perfgate::report {
namespace {

struct Annotation {
  std::string title;
  std::string message;
  std::optional<SourcePlace> location;
};

std::string encoded(std::string_view text, std::string_view special) {
  constexpr std::size_t longest = 4000;
  std::string result;
  for (const char letter : without_workflow_commands(printable(shortened(text, longest)))) {
    const bool plain = special.find(letter) == std::string_view::npos;
    result += plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<int>(letter));
  }
  return result;
}

std::string commands_for(std::string_view kind, std::vector<Annotation> annotations) {
  constexpr std::size_t most_shown = 10;
  if (const std::size_t count = annotations.size(); count > most_shown) {
    annotations.resize(most_shown - 1);
    annotations.push_back(
        {"perfgate", fmt::format("{} more are in the job's summary.", count - annotations.size())});
  }
  std::string text;
  for (const auto& [title, message, location] : annotations) {
    const std::string place =
        location ? fmt::format("file={},line={},", encoded(location->file, "%\n:,"), location->line)
                 : "";
    text += fmt::format("::{} {}title={}::{}\n", kind, place, encoded(title, "%\n:,"),
                        encoded(message, "%\n"));
  }
  return text;
}

// A large cause in the diff, where a reviewer will see it, or else the largest.
void put_at_its_cause(Annotation& annotation, const Explanation& explanation) {
  const RegionChange* cause = nullptr;
  for (const RegionChange& region : explanation.slower) {
    if (!region.location || region.delta() < explanation.slower.front().delta() / 4) continue;
    const bool is_touched = region.location->touch == Touch::line;
    if (cause == nullptr || is_touched) cause = &region;
    if (is_touched) break;
  }
  annotation.message += "\n" + explanation.suggestion;
  if (cause != nullptr) annotation.location = cause->location;
}

}  // namespace

std::string to_annotations(const Report& report) {
  std::vector<Annotation> errors;
  std::vector<Annotation> warnings;
  std::vector<Annotation> notices;
  if (const auto& problem = report.problem) {
    errors.push_back({"perfgate could not do its job", problem->text()});
  }
  for (const auto& warning : report.remarks.warnings)
    warnings.push_back({"perfgate", warning.with_kind()});
  std::set<std::string> faults;
  for (const Result* result : worst_first(report)) {
    if (result->fault &&
        !faults.insert(without_its_name(result->fault->problem.cause, *result)).second)
      continue;
    const std::string name = printable_line(result->benchmark);
    Annotation annotation{
        fmt::format("{}: {}", name, name_of(result->verdict)),
        result->fault ? result->fault->problem.text() : name + ": " + finding(*result)};
    if (result->explanation) put_at_its_cause(annotation, *result->explanation);
    const Verdict verdict = result->verdict;
    if (result->outcome != Outcome::pass) {
      errors.push_back(annotation);
    } else if (verdict == Verdict::accepted) {
      notices.push_back(annotation);
    } else if (verdict == Verdict::error || verdict == Verdict::removed ||
               (result->action == Action::fail && verdict == Verdict::inconclusive) ||
               (result->action == Action::warn && verdict == Verdict::regressed)) {
      warnings.push_back(annotation);
    }
  }
  return commands_for("error", errors) + commands_for("warning", warnings) +
         commands_for("notice", notices);
}

// ::stop-commands:: is not enough: the runner reads the two streams in no fixed order.
std::string without_workflow_commands(std::string text, Syntax syntax) {
  static const RE2 line_start(R"((?m)^([\s\pZ\pC]*):([\p{Cf}\pM]*:))");
  static const RE2 anywhere(R"(##\[)");
  RE2::GlobalReplace(&text, line_start, syntax == Syntax::xml ? R"(\1&#58;\2)" : R"(\1: \2)");
  constexpr auto bracket = spelled("## [", R"(##\\u005b)", "##&#91;");
  RE2::GlobalReplace(&text, anywhere, std::string(bracket.at(static_cast<std::size_t>(syntax))));
  return text;
}

}  // namespace perfgate::report
