#include "workspace/footprint/steps.hpp"

#include <algorithm>

#include "util/regex.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

struct Step {
  std::string text;
  bool is_guarded = false;  // The script goes by its outcome.
};

std::vector<std::string> shell_words(const std::string& text) {
  static const ByteRegex word(R"(([^\s'"`;&|()<>{}]+))");
  return captures(text, word);
}

// A configure script is left out, as its probes are meant to fail.
std::string scripts_of(const os::Launch& launch) {
  static const ByteRegex of_a_shell(R"(^#![^\n]*sh\b)");
  const std::string command = launch.arguments.size() == 3 && launch.arguments[1] == "-c"
                                  ? launch.arguments[2]
                                  : join(launch.arguments, " ");
  std::string scripts = command;
  for (const std::string& word : shell_words(command)) {
    if (word.ends_with("configure") || word.starts_with("/usr/")) continue;
    const std::string text = text_of(launch.directory / word);
    if (word.ends_with(".sh") || RE2::PartialMatch(text, of_a_shell)) scripts += "\n" + text;
  }
  return replace_all(scripts, "\\\n", " ");
}

std::vector<Step> steps_in(const std::string& scripts) {
  static const ByteRegex part(R"(((?:[^;\n|]|\|[^|])*)(\|\||[;\n]|\|?$))");
  static const ByteRegex condition(R"(^(?:(?:then|else|do) +)?(?:if|elif|while|until|!) )");
  static const ByteRegex gives_up(R"(^\s*(?:exit|return) +[1-9])");
  std::vector<Step> steps;
  std::vector<std::size_t> groups;  // Where each open ( or { began.
  re2::StringPiece rest(scripts);
  for (std::string text, end; !rest.empty() && RE2::Consume(&rest, part, &text, &end);) {
    if (trim(text).starts_with('#')) continue;
    std::size_t first = steps.size();
    for (const char each : text) {
      if (each == '(' || each == '{') groups.push_back(steps.size());
      if ((each != ')' && each != '}') || groups.empty()) continue;
      first = groups.back();
      groups.pop_back();
    }
    steps.push_back({std::string(trim(text))});
    steps.back().is_guarded = RE2::PartialMatch(steps.back().text, condition);
    if (end != "||" || RE2::PartialMatch(rest, gives_up)) continue;
    for (; first < steps.size(); ++first) steps[first].is_guarded = true;
  }
  return steps;
}

// How many of a command's words a step has, by their last part.
std::size_t likeness(const Step& step, const std::vector<std::string>& command) {
  std::set<fs::path> words;
  for (const fs::path word : shell_words(step.text)) words.insert(word.filename());
  return static_cast<std::size_t>(std::ranges::count_if(
      command, [&](const fs::path& word) { return words.contains(word.filename()); }));
}

bool is_expected_to_fail(const os::InnerFailure& failure) {
  static const ByteRegex probes(
      R"(\bconftest|-o ?/dev/null|\b(dist)?clean$|^(\S*/)?(git (describe|rev-parse|symbolic-ref|diff|clone|remote)|pkg-?conf\S*|ls|unlink)( |$))");
  return failure.is_routine() || failure.succeeded_later ||
         RE2::PartialMatch(failure.command, probes);
}

}  // namespace

void note_failed_steps(Footprint& footprint, const os::Launch& launch,
                       const os::Finished& finished) {
  const std::string scripts = scripts_of(launch);
  const std::vector<Step> steps = steps_in(scripts);
  const auto best_for = [&](const std::vector<std::string>& words) {
    const auto best = std::ranges::max_element(
        steps, {}, [&](const Step& step) { return likeness(step, words); });
    return best != steps.end() && likeness(*best, words) > 0 ? &*best : nullptr;
  };
  // A shell may become its last command, and the probes of that then look like the top script's.
  const bool may_probe = scripts.find("configure") != std::string::npos;
  // The footprint is kept in the cache, and a command's words may hold a secret.
  const auto note = [&](const std::string& step, const os::InnerFailure& failure, bool is_guarded) {
    const std::string name = masked_output(step);
    footprint.failures[name] = failure.text();
    if (is_guarded) footprint.guarded_failures.insert(name);
  };

  for (const os::InnerFailure& failure : finished.inner_failures) {
    if (is_expected_to_fail(failure)) continue;
    const std::vector<std::string> words = shell_words(failure.command);
    const Step* const step = best_for(words);
    const std::size_t shared = step != nullptr ? likeness(*step, words) : 0;
    const bool is_spelt_out =
        shared > 0 &&
        (2 * shared > words.size() || (shared > 1 && step->text.find('$') != std::string::npos));
    if (!is_spelt_out && (!failure.is_top_level || may_probe)) {
      // A makefile may mean to go on, but must not do so with an older program.
      if (!failure.program.ends_with("make")) continue;
      note(failure.command, failure, true);
      continue;
    }
    note(step != nullptr ? step->text : failure.program, failure,
         step != nullptr && step->is_guarded);
  }

  // What a makefile or a configure script looks for in vain is its own affair.
  const auto missing = os::missing_program(finished, scripts);
  if (!missing) return;
  const Step* const step = best_for(shell_words(*missing));
  const auto names_it = [&](const auto& variable) {
    return variable.second == *missing && scripts.find(variable.first) != std::string::npos;
  };
  if (step != nullptr
          ? !step->is_guarded
          : !may_probe && (missing->empty() || std::ranges::any_of(launch.environment, names_it))) {
    footprint.missing_program = masked_output(*missing);
  }
}

}  // namespace perfgate::workspace
