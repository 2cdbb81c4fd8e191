#include "workspace/recipe.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "git/snapshot.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/process/run.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

// Any variable might steer a build, so all count, except these: they name the terminal, the login
// or the CI job, and change from one run to the next.
bool is_incidental(const std::string& name) {
  static const RE2 incidental(
      "_|PWD|OLDPWD|SHLVL|TMPDIR|TERM.*|COLORTERM|NO_COLOR|LS_COLORS|COLUMNS|LINES|DISPLAY|"
      "WINDOWID|STY|TMUX.*|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|HOSTNAME|"
      "(SSH|DBUS|XDG_SESSION|VSCODE|KITTY|KONSOLE|GNOME|WT|PERFGATE_CACHE)_.*|"
      "(GITHUB|RUNNER|ACTIONS|CI|GITLAB|JENKINS|HUDSON|CHANGE)_.*|"
      "BUILD_(ID|NUMBER|TAG|URL|DISPLAY_NAME)|RUN_.*_URL|EXECUTOR_NUMBER|STAGE_NAME|"
      "GIT_(COMMIT|PREVIOUS_.*|DIR|WORK_TREE|INDEX_FILE|PREFIX)");
  return RE2::FullMatch(name, incidental);
}

std::string describe(const Environment& environment) {
  std::string text;
  for (const auto& [name, value] : environment) {
    text += fmt::format("{}={}", name, value) + '\0';
  }
  return text;
}

// Empty unless `path` leads to a program, other than perfgate itself.
std::string describe_program(const fs::path& path) {
  static const fs::path self = os::this_program_path();
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      (status.st_mode & S_IXUSR) == 0 || path.filename() == self.filename()) {
    return {};
  }
  return fmt::format("{} {} {}.{}\n", path.string(), status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

// A makefile can call any program, so this covers all on PATH, and any that the command or a
// variable such as CC names by its path.
std::string describe_programs(const Command& command, const Environment& environment) {
  std::set<std::string> programs;
  std::string words = command.text();
  for (const auto& [name, value] : environment) {
    words += ' ' + value;
    if (name != "PATH") continue;
    for (const fs::path folder : split(value, ':')) {
      std::error_code missing;
      if (!folder.is_absolute()) continue;
      for (const auto& item : fs::directory_iterator(folder, missing)) programs.insert(item.path());
    }
  }
  static const RE2 absolute_path(R"((?:^|[\s='"(;&|])(/[^\s:;'"()&|<>]+))", RE2::Latin1);
  re2::StringPiece rest(words);
  for (std::string path; RE2::FindAndConsume(&rest, absolute_path, &path);) programs.insert(path);

  std::string text;
  for (const auto& program : programs) text += describe_program(program);
  return text;
}

// Headers and libraries change with the packages that hold them.
std::string describe_packages() {
  std::string text;
  for (const char* const list : {"/var/lib/dpkg/status", "/lib/apk/db/installed",
                                 "/var/lib/rpm/rpmdb.sqlite", "/etc/ld.so.cache"}) {
    if (access(list, R_OK) != 0) continue;
    const auto id = git::hash_file(list, git::FileKind::plain);
    text.append(id.begin(), id.end());
  }
  return text;
}

// rustup, pyenv and their like switch versions behind a program that stays the same.
std::string describe_managed_versions(const fs::path& folder, const Environment& environment) {
  static const std::map<std::string, std::vector<std::string>> by_manifest{
      {"Cargo.toml", {"rustc", "-vV"}},
      {"go.mod", {"go", "version"}},
      {"package.json", {"node", "--version"}},
      {"pyproject.toml", {"python3", "-VV"}},
      {"setup.py", {"python3", "-VV"}}};
  std::string text;
  for (const auto& [manifest, arguments] : by_manifest) {
    if (!fs::exists(folder / manifest)) continue;
    text += os::run({.arguments = arguments, .directory = folder, .environment = environment}).tail;
  }
  return text;
}

std::string describe_inputs(const config::Build& build, const fs::path& folder) {
  std::set<fs::path> files;
  for (const auto& input : build.inputs) {
    const fs::path path = folder / input;
    if (!fs::exists(path)) {
      throw Error(fmt::format("[build] inputs names {}, which does not exist", quote(input)),
                  "give a path relative to perfgate.toml, or an absolute one");
    }
    files.insert(path);
    if (!fs::is_directory(path)) continue;
    for (const auto& item : fs::recursive_directory_iterator(path)) files.insert(item.path());
  }
  std::string text;
  for (const fs::path& file : files) {
    if (!fs::is_regular_file(file)) continue;
    const auto id = git::hash_file(fs::canonical(file), git::FileKind::plain);
    text += file.string() + std::string(id.begin(), id.end());
  }
  return text;
}

}  // namespace

std::map<std::string, std::string> build_recipe(const config::Build& build, const fs::path& folder,
                                                Environment environment) {
  if (build.command.empty()) return {};
  std::erase_if(environment, [](const auto& variable) { return is_incidental(variable.first); });
  for (const auto& [name, value] : build.env) environment[name] = value;

  std::map<std::string, std::string> parts{
      {"command", join(build.command.arguments(), std::string(1, '\0'))},
      {"folder", folder.string()},
      {"environment", describe(environment)},
      {"toolchain", describe_programs(build.command, environment) + describe_packages() +
                        describe_managed_versions(folder, environment)},
      {"inputs", describe_inputs(build, folder)},
      {"cpu", os::cpu_identity()}};
  for (auto& [name, text] : parts) text = git::hash_text(text);
  return parts;
}

}  // namespace perfgate::workspace
