#include "workspace/footprint/variables.hpp"

#include <fmt/format.h>

#include "util/regex.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {
namespace {

constexpr const char* of_the_login =
    "_|PWD|OLDPWD|SHLVL|TMPDIR|TERM(_.*|INFO.*|CAP|INAL_.*|INATOR_.*)?|COLORTERM|NO_COLOR|LS_"
    "COLORS|COLUMNS|LINES|"
    "DISPLAY|WINDOWID|STY|TMUX.*|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|HOSTNAME|"
    "(SSH|DBUS|XDG_SESSION|VSCODE|KITTY|KONSOLE|GNOME|WT|PERFGATE_CACHE)_.*|"
    "GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX)";

constexpr const char* of_the_job =
    R"((?:GITHUB|RUNNER|ACTIONS|GITLAB|JENKINS|HUDSON|BUILDKITE|CIRCLE|TRAVIS|BITBUCKET|DRONE)_\w+|)"
    R"(CI_(?:COMMIT|JOB|PIPELINE|MERGE_REQUEST|EXTERNAL_PULL_REQUEST|RUNNER|PROJECT|SERVER|REGISTRY|)"
    R"(API|PAGES|ENVIRONMENT|CONCURRENT|NODE|DEPENDENCY_PROXY|TRIGGER|UPSTREAM|STEP|WORKFLOW|PREV)_\w+|)"
    R"(CI_(?:OPEN_MERGE_REQUESTS|REPOSITORY_URL|BUILDS_DIR|BUILD_(?:ID|NUMBER|REF|URL))|)"
    R"(CHANGE_(?:ID|URL|TITLE|AUTHOR\w*|TARGET|BRANCH|FORK)|BUILD_(?:ID|NUMBER|TAG|URL|DISPLAY_NAME)|)"
    R"(RUN_(?:ID|NUMBER|\w+_URL)|JOB_(?:ID|NAME|BASE_NAME|URL|DISPLAY_URL)|EXECUTOR_NUMBER|)"
    R"(BRANCH_IS_PRIMARY|WORKSPACE_TMP|NODE_LABELS|GIT_(?:LOCAL_BRANCH|URL_\d+)|)"
    R"((?:STAGE|BRANCH|NODE)_NAME|GIT_(?:COMMIT|BRANCH|PREVIOUS_\w+)|(?:COMMIT|BASE|HEAD)_SHA|)"
    R"((?:PR|MR|PULL_REQUEST)_(?:NUMBER|NUM|ID|URL|TITLE|BODY|AUTHOR|BRANCH|SHA))";

std::string hash_of_variable(const std::string& name, const Environment& environment) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : git::hash_text(found->second);
}

}  // namespace

bool is_in_every_key(const std::string& variable) {
  static const RE2 incidental(fmt::format("{}|{}", of_the_login, of_the_job));
  return !RE2::FullMatch(variable, incidental);
}

void note_variables(Footprint& footprint, const config::Build& build, const fs::path& tree,
                    const Environment& environment) {
  static const ByteRegex named(fmt::format(R"(\b({})\b)", of_the_job));
  const auto search = [&](const std::string& text) {
    for (const std::string& name : captures(text, named))
      footprint.variables[name] = hash_of_variable(name, environment);
  };
  search(build.command.text());
  for (const auto& [name, value] : environment) search(value);
  for (const auto& [name, value] : build.env) search(value);
  // A build that copies or packs the whole tree opens its prose too.
  for (const auto& [path, readers] : footprint.sources) {
    if (!is_prose(path)) search(text_of(tree / path));
  }
  static const ByteRegex build_script(R"((\.(mk|cmake|sh)|/Makefile)$)");
  for (const auto& [file, mark] : footprint.read) {
    if (mark.hash.empty()) continue;
    const std::string text = text_of(file);
    if (text.starts_with("#!") || RE2::PartialMatch(file, build_script)) search(text);
  }
}

std::optional<std::string> changed_variable(const Footprint& footprint,
                                            const Environment& environment) {
  for (const auto& [name, hash] : footprint.variables) {
    if (hash != hash_of_variable(name, environment)) return name;
  }
  return std::nullopt;
}

}  // namespace perfgate::workspace
