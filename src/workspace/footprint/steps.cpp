#include "workspace/footprint/steps.hpp"

#include <algorithm>

#include "util/regex.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

// A configure script and a makefile are left out, as their probes are meant to fail.
Script script_of(const os::Launch& launch) {
  const Script command(launch.arguments.size() == 3 && launch.arguments[1] == "-c"
                           ? launch.arguments[2]
                           : Command{launch.arguments}.text());
  Script all = command;
  for (const Script::Step& step : command.steps()) {
    for (const std::string_view word : words_of(step.text)) {
      if (!word.ends_with("configure") && !word.starts_with("/usr/") &&
          !Script::is_a_makefile(word))
        all.add_file(word, text_of(launch.directory / word));
    }
  }
  return all;
}

bool is_expected_to_fail(const os::InnerFailure& failure) {
  static const ByteRegex probes(
      R"(\bconftest|-o ?/dev/null|\b(dist)?clean$|^(\S*/)?(git (describe|rev-parse|symbolic-ref|diff|clone|remote)|pkg-?conf\S*|ls|unlink)( |$))");
  return failure.is_routine() || failure.succeeded_later ||
         RE2::PartialMatch(failure.command, probes);
}

}  // namespace

void note_failed_steps(Footprint& footprint, const os::Launch& launch, const os::Finished& finished,
                       const fs::path& entry) {
  const Script script = script_of(launch);
  // A shell may become its last command, and the probes of that then look like the top script's.
  const bool may_probe = script.mentions("configure");
  for (os::InnerFailure failure : finished.inner_failures) {
    failure.is_top_level = failure.is_top_level && !may_probe;
    const Script::Step* const step = failure.step_in(script);
    const bool is_a_step = step != nullptr || failure.is_top_level;
    // A makefile may mean to go on, but must not do so with an older program.
    if (is_expected_to_fail(failure) || (!is_a_step && !failure.program.ends_with("make")))
      continue;
    // The other side must know it by the same name. The footprint is kept in the cache, and a
    // command's words may hold a secret.
    const std::string name = masked_output(
        step != nullptr ? step->text : replace_all(failure.command, entry.native(), ""));
    footprint.failures[name] = failure.text();
    if (!is_a_step || (step != nullptr && step->guard != Script::Guard::none && !step->gives_up))
      footprint.guarded_failures.insert(name);
  }

  // What a makefile or a configure script looks for in vain is its own affair.
  const auto missing = os::missing_program(finished, script);
  if (!missing) return;
  const auto names_it = [&](const auto& variable) {
    return variable.second == *missing && script.mentions(variable.first);
  };
  const Script::Step* const step = script.step_of(*missing, true);
  if (step != nullptr
          ? step->guard == Script::Guard::none || step->gives_up
          : !may_probe && (missing->empty() || std::ranges::any_of(launch.environment, names_it)))
    footprint.missing_program = masked_output(*missing);
}

}  // namespace perfgate::workspace
