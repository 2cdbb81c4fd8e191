#include "workspace/recipe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "git/snapshot.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/process/run.hpp"
#include "util/error.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"
#include "workspace/footprint/footprint.hpp"
#include "workspace/footprint/variables.hpp"
#include "workspace/venv_tool.hpp"

namespace perfgate::workspace {
namespace {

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
  if (!is_program(path) || path.filename() == self.filename()) return {};
  return path.string() + " " + size_and_date_of(path) + "\n";
}

// Those that the command or a variable such as CC names by its path.
std::string describe_programs(const Command& command, const Environment& environment) {
  std::set<std::string> programs;
  std::string words = command.text();
  for (const auto& [name, value] : environment) words += ' ' + value;
  static const ByteRegex absolute_path(R"((?:^|[\s='"(;&|])(/[^\s:;'"()&|<>]+))");
  for (const std::string& path : captures(words, absolute_path)) programs.insert(path);

  std::string text;
  for (const auto& program : programs) text += describe_program(program);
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

// Follows links, but enters no folder twice, and none that holds the input itself.
void list_input(const fs::path& path, const fs::path& top, std::set<fs::path>& entered,
                std::map<fs::path, fs::path>& found) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (error) return;
  found[path] = real;
  if (!fs::is_directory(real) || (real != top && path_within(top, real)) ||
      !entered.insert(real).second)
    return;
  const std::set<fs::path> items(fs::directory_iterator(path, error), {});
  for (const fs::path& item : items) list_input(item, top, entered, found);
}

std::string describe_inputs(const config::Build& build, const fs::path& folder) {
  std::map<fs::path, fs::path> files;  // Where each really is.
  for (const auto& input : build.inputs) {
    const fs::path path = folder / input;
    if (!fs::exists(path)) {
      throw Error(fmt::format("[build] inputs names {}, which does not exist", quote(input)),
                  "give a path relative to perfgate.toml, or an absolute one");
    }
    std::set<fs::path> entered;
    list_input(path, fs::canonical(path), entered, files);
  }
  std::string text;
  for (const auto& [file, real] : files) {
    if (fs::is_regular_file(real) && access(real.c_str(), R_OK) == 0) {
      const auto id = git::hash_file(real, git::FileKind::plain);
      text += file.string() + std::string(id.begin(), id.end());
    } else if (fs::is_symlink(file)) {
      text += file.string() + real.string();
    }
  }
  return text;
}

}  // namespace

std::map<std::string, std::string> build_recipe(const config::Build& build, const fs::path& folder,
                                                Environment environment) {
  if (build.command.empty()) return {};
  std::erase_if(environment, [](const auto& variable) { return !is_in_every_key(variable.first); });
  for (const auto& [name, value] : build.env) environment[name] = value;

  std::map<std::string, std::string> parts{
      {"command", join(build.command.arguments(), std::string(1, '\0'))},
      {"folder", folder.string()},
      {"environment", describe(environment)},
      {"toolchain", describe_programs(build.command, environment) +
                        describe_managed_versions(folder, environment) +
                        std::string(venv_tool_for(build.command))},
      {"inputs", describe_inputs(build, folder)},
      {"cpu", os::cpu_identity()}};
  for (auto& [name, text] : parts) text = git::hash_text(text);
  return parts;
}

}  // namespace perfgate::workspace
