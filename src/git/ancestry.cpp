#include "git/ancestry.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "os/signals.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::git {
namespace {

using Ids = std::set<std::string>;

struct Walk {
  Ids held;
  // Parents beyond the edge of the clone, each with the date of its newest child.
  std::map<std::string, git_time_t> missing;
  Ids stopped_at;

  [[nodiscard]] bool reaches(const std::string& id) const {
    return held.contains(id) || missing.contains(id);
  }
};

// `start` and its ancestors, short of those that `other` reaches.
Walk walk_from(git_repository* repository, const std::string& start, const Walk& other = {}) {
  Walk walk;
  for (std::vector<std::pair<std::string, git_time_t>> pending{{start, 0}}; !pending.empty();) {
    os::throw_if_interrupted();
    const auto [id, child_date] = pending.back();
    pending.pop_back();
    if (other.reaches(id)) {
      walk.stopped_at.insert(id);
    } else if (const CommitHandle commit = find_commit(repository, id); !commit) {
      walk.missing[id] = std::max(walk.missing[id], child_date);
    } else if (walk.held.insert(id).second) {
      for (auto& parent : parents_of(repository, id))
        pending.emplace_back(std::move(parent), git_commit_time(commit.get()));
    }
  }
  return walk;
}

// One that is not an ancestor of any other.
std::optional<std::string> newest_of(git_repository* repository, const Ids& candidates) {
  std::optional<std::string> newest;
  for (const std::string& id : candidates) {
    if (!newest || !walk_from(repository, *newest).reaches(id)) newest = id;
  }
  return newest;
}

// The missing parts of base's history that may hold commits which seem to be head's own, as when
// head grew from a branch that base has merged. One cannot if those commits descend from it. Like
// git, this also trusts that a commit is not dated after its descendants.
Ids doubtful_edges(git_repository* repository, const Walk& of_base, const Ids& own) {
  Ids doubtful;
  for (const std::string& id : own) {
    const auto is_own = [&](const std::string& parent) { return own.contains(parent); };
    if (std::ranges::any_of(parents_of(repository, id), is_own)) continue;
    const Walk below = walk_from(repository, id);
    const git_time_t date = git_commit_time(find_commit(repository, id).get());
    for (const auto& [edge, child_date] : of_base.missing) {
      if (child_date >= date && !below.reaches(edge)) doubtful.insert(edge);
    }
  }
  return doubtful;
}

Divergence diverge_in_shallow_clone(git_repository* repository, const Remote& remote,
                                    const std::string& base, const std::string& head) {
  constexpr std::size_t deepest_step = 4096;
  for (std::size_t depth = 1;; depth = std::min(4 * depth, deepest_step)) {
    const Walk of_base = walk_from(repository, base);
    const Walk of_head = walk_from(repository, head, of_base);
    // Most changes are a commit or two on top of base, so base's history waits a round.
    Ids wanted;
    if (depth > 1 || of_head.missing.empty())
      wanted = doubtful_edges(repository, of_base, of_head.held);
    for (const auto& [edge, child_date] : of_head.missing) wanted.insert(edge);
    if (wanted.empty()) {
      return {{of_head.held.begin(), of_head.held.end()},
              newest_of(repository, of_head.stopped_at)};
    }
    if (!remote.fetching().commits) {
      throw Error("this shallow clone ends before the place where the two commits part",
                  "run: git fetch --unshallow");
    }
    remote.require_commits({wanted.begin(), wanted.end()}, depth,
                           "the history back to where the two commits part");
  }
}

}  // namespace

std::vector<std::string> parents_of(git_repository* repository, const std::string& commit) {
  const CommitHandle object = find_commit(repository, commit);
  check(object ? 0 : -1, "read commit " + commit);
  constexpr std::string_view field = "parent ";
  std::vector<std::string> parents;
  for (const std::string& line : split(git_commit_raw_header(object.get()), '\n')) {
    if (line.starts_with(field)) parents.push_back(line.substr(field.size()));
  }
  return parents;
}

std::int64_t depth_of(git_repository* repository, const std::string& commit) {
  const Walk walk = walk_from(repository, commit);
  return walk.missing.empty() ? static_cast<std::int64_t>(walk.held.size()) : 0;
}

Divergence diverge(git_repository* repository, const Remote& remote, const std::string& base,
                   const std::string& head) {
  if (git_repository_is_shallow(repository) == 1) {
    return diverge_in_shallow_clone(repository, remote, base, head);
  }
  const git_oid base_id = *git_commit_id(find_commit(repository, base).get());
  const git_oid head_id = *git_commit_id(find_commit(repository, head).get());
  const std::string doing = "walk the history";
  Owned<git_revwalk, git_revwalk_free> walk;
  check(git_revwalk_new(Out(walk), repository), doing);
  check(git_revwalk_push(walk.get(), &head_id), doing);
  check(git_revwalk_hide(walk.get(), &base_id), doing);

  Divergence divergence;
  git_oid id{};
  while (git_revwalk_next(&id, walk.get()) == 0)
    divergence.commits.emplace_back(git_oid_tostr_s(&id));
  if (git_merge_base(&id, repository, &base_id, &head_id) == 0) {
    divergence.merge_base = git_oid_tostr_s(&id);
  }
  return divergence;
}

}  // namespace perfgate::git
