#include "workspace/isolation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "git/remote/client.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

constexpr std::string_view path_delimiters = " \t\n'\"=:;,()&|<>`";

// Whether a path starts at `at`, alone or after an option such as -I.
bool starts_a_path(std::string_view text, std::size_t at) {
  const std::string_view before = text.substr(0, at);
  const std::string_view lead = before.substr(before.find_last_of(path_delimiters) + 1);
  return lead.empty() || (lead.size() == 2 && lead[0] == '-');
}

// The folder's own path, and any other in `text` that reaches it through a link.
std::vector<std::string> spellings_in(std::string_view text, const fs::path& folder) {
  std::vector<std::string> spellings{folder};
  for (auto at = text.find('/'); at != std::string_view::npos; at = text.find('/', at + 1)) {
    if (!starts_a_path(text, at)) continue;
    fs::path path = text.substr(at, text.find_first_of(path_delimiters, at) - at);
    for (std::error_code missing; path.has_relative_path(); path = path.parent_path()) {
      if (path.has_filename() && fs::equivalent(path, folder, missing)) add_once(spellings, path);
    }
  }
  return spellings;
}

}  // namespace

Isolation::Isolation(Site site, std::vector<fs::path> trees, Environment inherited,
                     const Environment& configured)
    : site_(std::move(site)), trees_(std::move(trees)), environment_(std::move(inherited)) {
  if (!site_.has_a_tree()) return;
  git::forget_hook_variables(environment_);
  environment_.erase("OLDPWD");
  // CI systems name the checkout in variables such as GITHUB_WORKSPACE.
  for (auto& [name, value] : environment_) {
    std::error_code missing;
    if (!value.starts_with('/') || name.ends_with("PATH") || name == "HOME") continue;
    value = counterpart(fs::canonical(value, missing)).value_or(value);
  }
  for (const auto& [name, value] : configured) {
    environment_[name] = name.ends_with("PATH") ? value : redirect(Command{{value}}).words.front();
  }
  redirect_search_paths();
  give_cargo_its_own_folder();
  environment_["GIT_CEILING_DIRECTORIES"] = site_.entry;
  environment_["PERFGATE_SOURCE"] = site_.checkout;
  environment_["PWD"] = site_.folder;
  if (!configured.contains("TMPDIR")) environment_["TMPDIR"] = site_.tmp;
}

// The checkout's folder stays, second: it may hold tools that no tree has, as a virtualenv does.
void Isolation::redirect_search_paths() {
  for (auto& [name, value] : environment_) {
    if (!name.ends_with("PATH") || name.starts_with("GITHUB_")) continue;
    std::vector<std::string> folders;
    for (const std::string& folder : split(value, ':')) {
      std::error_code error;
      const auto inside = folder.starts_with('/')
                              ? path_within(fs::weakly_canonical(folder, error), site_.checkout)
                              : std::nullopt;
      // A variable such as DATA_PATH names one place, and cannot take a list.
      const bool is_list = value.find(':') != std::string::npos || name == "PATH" ||
                           name.find('_') == std::string::npos || name.ends_with("LIBRARY_PATH");
      if (inside && is_list) folders.push_back((site_.tree / *inside).lexically_normal());
      const auto own = inside && !is_list ? counterpart(site_.checkout / *inside) : std::nullopt;
      folders.push_back(own.value_or(folder));
    }
    value = join(folders, ":");
  }
}

void Isolation::give_cargo_its_own_folder() {
  for (const char* const name :
       {"CARGO_BUILD_BUILD_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_TARGET_DIR"}) {
    const fs::path folder = value_at(environment_, name);
    if (!folder.is_absolute() || path_within(folder, site_.entry)) continue;
    shared_cargo_folder_ = (folder / "").lexically_normal().parent_path();
    environment_[name] = site_.folder / "target";
  }
}

std::optional<fs::path> Isolation::counterpart(const fs::path& path) const {
  if (path.empty()) return std::nullopt;
  if (const auto inside = path_within(path, shared_cargo_folder_)) {
    return (site_.folder / "target" / *inside).lexically_normal();
  }
  const auto inside = path_within(path, site_.checkout);
  if (!inside) return std::nullopt;
  const auto has_it = [&](const fs::path& tree) {
    std::error_code missing;
    return fs::exists(tree / *inside, missing);
  };
  const auto runs_it = [&](const fs::path& tree) { return is_program(tree / *inside); };
  if (std::ranges::all_of(trees_, has_it) || std::ranges::any_of(trees_, runs_it)) {
    return *inside == "." ? site_.tree : site_.tree / *inside;
  }
  return std::nullopt;
}

// `from` is a spelling of the checkout or of cargo's shared folder, and `to` the side's own.
void Isolation::redirect_paths_under(const std::string& from, const fs::path& to, Command& command,
                                     std::size_t word) {
  const std::string& text = command.words[word];
  const std::string real = to == site_.tree ? site_.checkout.string() : from;
  const auto has_own = [&](const std::string& path) {
    return counterpart(real + path.substr(from.size())).has_value();
  };
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
    // A direct call's word may be one path with spaces in it.
    const bool whole_word = !command.shell && at == 0 && has_own(text);
    const auto end =
        whole_word ? text.size() : text.find_first_of(path_delimiters, at + from.size());
    const std::string path = text.substr(at, end - at);
    if (!starts_a_path(text, at) || !has_own(path)) {
      at += from.size();
      continue;
    }
    add_once(notes_,
             fmt::format("{} would be the same for both sides, so each side's own copy was used.",
                         quote(path)));
    at = command.splice(word, at, from.size(), to.string());
  }
}

Command Isolation::redirect(Command command) {
  if (!site_.has_a_tree()) return command;
  for (std::size_t word = 0; word < command.words.size(); ++word) {
    if (!shared_cargo_folder_.empty()) {
      redirect_paths_under(shared_cargo_folder_, site_.folder / "target", command, word);
    }
    for (const std::string& spelling : spellings_in(command.words[word], site_.checkout)) {
      redirect_paths_under(spelling, site_.tree, command, word);
    }
  }
  return command;
}

fs::path Isolation::redirect(const fs::path& path) {
  if (path.empty()) return site_.folder;
  return site_.folder / redirect(Command{{path.string()}}).words.front();
}

void Isolation::search_first(const std::string& variable, const fs::path& folder) {
  std::string& value = environment_[variable];
  value = value.empty() ? folder.string() : folder.string() + ":" + value;
}

}  // namespace perfgate::workspace
