#include "git/submodule.hpp"

#include <fmt/format.h>

#include <map>
#include <vector>

#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::git {
namespace {

struct Description {
  std::string name;
  std::string url;
};

// From .gitmodules as it was in the parent's commit; the user's own address for it wins.
Description describe(const Submodule& submodule, Fetching fetching) {
  const Reply reply =
      Remote(submodule.parent, fetching)
          .git({"config", "--null", "--list", "--blob", submodule.parent_commit + ":.gitmodules"});
  std::map<std::string, std::string> keys;
  for (const std::string& entry : split(reply.output, '\0')) {
    const auto end = entry.find('\n');
    if (end != std::string::npos) keys[entry.substr(0, end)] = entry.substr(end + 1);
  }
  for (const auto& [key, value] : keys) {
    if (!key.starts_with("submodule.") || !key.ends_with(".path") || value != submodule.path)
      continue;
    const std::string section = key.substr(0, key.rfind('.'));
    const std::string own = config_value(submodule.parent, section + ".url");
    return {section.substr(section.find('.') + 1), own.empty() ? keys[section + ".url"] : own};
  }
  return {submodule.path, ""};
}

// "../lib.git" is relative to the parent's own address.
std::string absolute_url(std::string url, const Submodule& submodule, Fetching fetching) {
  if (!url.starts_with("./") && !url.starts_with("../")) return url;
  const std::string remote = Remote(submodule.parent, fetching).name();
  std::string base =
      remote.empty() ? "" : config_value(submodule.parent, "remote." + remote + ".url");
  while (base.ends_with('/')) base.pop_back();
  char separator = '/';
  for (; url.starts_with("./") || url.starts_with("../"); url.erase(0, url.find('/') + 1)) {
    const auto cut = base.find_last_of("/:");
    if (url.starts_with("./") || cut == std::string::npos) continue;
    separator = base[cut];
    base.erase(cut);
  }
  return base + separator + url;
}

// A bare repository of our own, so that the user's working tree and configuration stay as they are.
RepositoryHandle stand_in(const fs::path& folder, const std::string& url) {
  const std::string activity = "make a repository in " + quote(folder);
  RepositoryHandle repository;
  check(git_repository_init(Out(repository), folder.c_str(), 1), activity);
  Owned<git_config, git_config_free> config;
  check(git_repository_config(Out(config), repository.get()), activity);
  check(git_config_set_string(config.get(), "remote.origin.url", url.c_str()), activity);
  check(git_config_set_bool(config.get(), "perfgate.submodule", 1), activity);
  return repository;
}

}  // namespace

RepositoryHandle open_checked_out(git_repository* parent, const std::string& path) {
  const char* const workdir = git_repository_workdir(parent);
  return workdir == nullptr ? nullptr : open_exactly(fs::path(workdir) / path);
}

RepositoryHandle open_submodule(const Submodule& submodule, Fetching fetching) {
  RepositoryHandle checked_out = open_checked_out(submodule.parent, submodule.path);
  if (checked_out && find_commit(checked_out.get(), submodule.commit)) return checked_out;

  const auto [name, written_url] = describe(submodule, fetching);
  const std::string url = absolute_url(written_url, submodule, fetching);
  const fs::path common = git_repository_commondir(submodule.parent);
  const fs::path ours = common / "perfgate-modules" / hash_text(url);
  // It may have been moved or removed since, or belong to another worktree.
  std::vector<fs::path> folders{fs::path(git_repository_path(submodule.parent)) / "modules" / name,
                                common / "modules" / name, ours};
  // Under extensions.submodulePathConfig, its folder need not have its name.
  const std::string configured = config_value(submodule.parent, "submodule." + name + ".gitdir");
  if (!configured.empty())
    folders.insert(folders.begin(), folder_of(submodule.parent) / configured);
  for (const fs::path& folder : folders) {
    RepositoryHandle kept = open_exactly(folder);
    if (kept && find_commit(kept.get(), submodule.commit)) return kept;
  }

  const std::string what =
      fmt::format("commit {:.10} of submodule {}", submodule.commit, quote(submodule.shown_path));
  const bool may_clone = fetching.commits && !url.empty();
  if (checked_out) {
    try {
      Remote(checked_out.get(), fetching).require_commits({submodule.commit}, 1, what);
      return checked_out;
    } catch (const Error&) {
      if (!may_clone) throw;  // Otherwise this side may name another address for it.
    }
  }
  if (!may_clone) {
    throw Error(what + " is not here",
                "run 'git submodule update --init --recursive --checkout' at a commit that has it");
  }
  RepositoryHandle fetched = stand_in(ours, url);
  Remote(fetched.get(), fetching).require_commits({submodule.commit}, 1, what);
  return fetched;
}

}  // namespace perfgate::git
