#include "git/remote/remote.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::git {

std::vector<std::string> Remote::names() const {
  git_strarray list{};
  const Owned<git_strarray, git_strarray_dispose> disposal(&list);
  check(git_remote_list(&list, repository_), "list the remotes");
  return {list.strings, list.strings + list.count};
}

std::string Remote::name() const {
  if (!address_.empty()) return address_;
  const auto all = names();
  if (std::find(all.begin(), all.end(), "origin") != all.end()) return "origin";
  return all.empty() ? "" : all.front();
}

// Naming the git folder also spares git a second check of its owner.
Reply Remote::git(std::vector<std::string> arguments, Environment environment) const {
  arguments.insert(arguments.begin(), std::string("--git-dir=") + git_repository_path(repository_));
  // A submodule's address comes from a commit, and gets no more trust than git would give it.
  if (!config_value(repository_, "perfgate.submodule").empty()) {
    environment["GIT_PROTOCOL_FROM_USER"] = "0";
  }
  return run_git(folder_of(repository_), arguments, environment);
}

Reply Remote::fetch(const std::string& remote, const std::string& option,
                    const std::vector<std::string>& ids) const {
  std::vector<std::string> arguments{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
                                     "--no-recurse-submodules"};
  if (!option.empty()) arguments.push_back(option);
  // Negotiation would tell the remote that we have these objects, since we have their commit.
  if (option.starts_with("--filter")) {
    arguments.insert(arguments.begin(), {"-c", "fetch.negotiationAlgorithm=noop"});
  }
  arguments.insert(arguments.end(), {"--", remote});
  arguments.insert(arguments.end(), ids.begin(), ids.end());
  return git(arguments);
}

void Remote::require_commits(const std::vector<std::string>& ids, std::size_t depth,
                             const std::string& what) const {
  std::vector<std::string> missing;
  for (const std::string& id : ids) {
    if (!is_full_id(id)) {
      throw Error(fmt::format("{} should be a commit id, but is {}", what, quote(id)),
                  "name the two commits, as in 'compare BASE HEAD'");
    }
    if (!find_commit(repository_, id)) missing.push_back(id);
  }
  if (missing.empty()) return;

  // A depth would make a complete clone shallow.
  const bool shallow = git_repository_is_shallow(repository_) == 1 ||
                       !config_value(repository_, "perfgate.submodule").empty();
  const std::string option = shallow ? fmt::format("--depth={}", depth) : "";
  const std::string remote = name();
  const std::string cause =
      fmt::format("{} is not in this {}clone", what, shallow ? "shallow " : "");
  if (remote.empty()) throw Error(cause + ", which has no remote", "fetch " + missing.front());
  if (!fetching_.commits) {
    const fs::path folder = folder_of(repository_);
    const bool here = fs::equivalent(folder, fs::current_path());
    throw Error(cause,
                fmt::format("run: git {}fetch --no-tags {}{} {}",
                            here ? "" : "-C " + shell_quote(folder.string()) + " ",
                            shallow ? option + " " : "", shell_quote(remote), join(missing, " ")));
  }
  fetching_.progress->step(
      fmt::format("fetching {} from {}", what, address_.empty() ? remote : "the target"));
  const Reply reply = fetch(remote, option, missing);
  if (reply.failure || !find_commit(repository_, missing.front())) {
    throw Error(fmt::format("{}, and {} could not be fetched: {}", cause, missing.front(),
                            reply.failure.value_or("it is not a commit")),
                "give this step git's credentials, or have the checkout bring that commit (on "
                "GitHub: fetch-depth: 0, and submodules: recursive)");
  }
}

std::optional<std::string> Remote::look_up(const std::string& ref) const {
  const std::string remote = name();
  if (!fetching_.commits || remote.empty()) return std::nullopt;
  const std::string peeled = ref + "^{}";
  std::optional<std::string> id;
  for (const auto& line : split(git({"ls-remote", "--", remote, ref, peeled}).output, '\n')) {
    const auto fields = split(line, '\t');
    if (fields.size() == 2 && (fields[1] == ref || fields[1] == peeled)) id = fields[0];
  }
  return id;
}

bool Remote::answers() const {
  return !name().empty() && !git({"ls-remote", "--", name(), "HEAD"}).failure;
}

std::string Remote::promisor() const {
  for (const std::string& remote : names()) {
    if (config_value(repository_, "remote." + remote + ".promisor") == "true") return remote;
  }
  return config_value(repository_, "extensions.partialclone");
}

void Remote::complete(const std::string& commit) const {
  constexpr std::size_t ids_per_command = 2000;
  const std::string remote = promisor();
  if (remote.empty()) return;
  const auto fail = [&](const std::string& reason) {
    return Error(
        fmt::format("this partial clone lacks files of {:.10}, and could not fetch them: {}",
                    commit, reason),
        fmt::format("make 'git fetch {}' work here, or clone without --filter", remote));
  };
  // Where folders are missing too, their files show in the next round.
  for (std::vector<std::string> before;;) {
    const Reply listing =
        git({"rev-list", "--objects", "--no-object-names", "--missing=print", "--no-walk", commit});
    if (listing.failure) throw fail(*listing.failure);
    std::vector<std::string> missing;
    for (const auto& line : split(listing.output, '\n')) {
      if (line.starts_with('?')) missing.push_back(line.substr(1));
    }
    if (missing.empty()) return;
    if (missing == before) throw fail("the remote did not send them");
    before = missing;

    fetching_.progress->step(fmt::format("fetching {} of {:.10} from {}",
                                         count_of(missing.size(), "object"), commit, remote));
    while (!missing.empty()) {
      const auto first =
          missing.end() - static_cast<std::ptrdiff_t>(std::min(missing.size(), ids_per_command));
      const Reply reply = fetch(remote, "--filter=blob:none", {first, missing.end()});
      if (reply.failure) throw fail(*reply.failure);
      missing.erase(first, missing.end());
    }
  }
}

std::optional<std::string> Remote::fetch_large_files(const std::string& commit) const {
  const std::string remote = name();
  if (remote.empty()) return "the clone has no remote";
  fetching_.progress->step(fmt::format("fetching the LFS files of {:.10} from {}", commit, remote));
  // Empty patterns override lfs.fetchinclude and lfs.fetchexclude.
  return git({"lfs", "fetch", "--include=", "--exclude=", remote, commit}).failure;
}

}  // namespace perfgate::git
