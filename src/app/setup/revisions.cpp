#include "app/setup/revisions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "app/ci/environment.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "workspace/tree/leftovers.hpp"

namespace perfgate::app {
namespace {

// A job can make repositories of its own, as its tests may, and its event says nothing of those.
bool may_be_the_jobs_checkout(const git::Repository& repository) {
  std::error_code missing;
  const fs::path workspace = fs::canonical(ci_workspace(), missing);
  return missing || path_within(repository.root(), workspace) || repository.has_remote();
}

struct Chooser {
  const git::Repository& repository;
  const std::vector<fs::path>& own_files;
  Revisions chosen;

  void use_commit(Side side, const std::string& name, const git::Commit& commit) {
    chosen.sources[side] = {name, commit.id, commit.subject};
    chosen.contents[side] = contents_of(repository, commit);
  }

  void use_revision(Side side, const std::string& name) {
    use_commit(side, name, repository.resolve(name));
  }

  // Head must be the commit that is checked out. Returns whether tracked files have edits.
  bool add_edits() {
    git::Snapshot& files = chosen.contents.head.files;
    const git::Snapshot committed = std::exchange(files, repository.working_files());
    workspace::drop_leftovers(files);
    for (const fs::path& own : own_files) {
      const auto inside = path_within(fs::weakly_canonical(fs::absolute(own)), repository.root());
      const auto file = inside ? files.find(inside->string()) : files.end();
      if (file != files.end() && file->second.untracked) files.erase(file);
    }
    chosen.contents.head.stores = git::stores_of(files);
    chosen.sources.head.name = "working tree";
    chosen.sources.head.edited = files != committed;

    git::Snapshot tracked = files;
    std::erase_if(tracked, [](const auto& file) { return file.second.untracked; });
    return tracked != committed;
  }

  bool use_working_tree() {
    use_revision(Side::head, "HEAD");
    return add_edits();
  }

  void use_ci_event(const CiEvent& event) {
    const auto [commits, base_name, reason, doubt] = commits_for(event, repository);
    const bool checked_out = commits.head.id == repository.resolve("HEAD").id;
    use_commit(Side::base, base_name, commits.base);
    use_commit(Side::head, checked_out ? "HEAD" : commits.head.id, commits.head);
    chosen.reason = reason;
    if (!doubt.empty()) chosen.warnings.push_back(doubt);
    if (checked_out &&
        repository.working_files(git::Untracked::left_out) != chosen.contents.head.files) {
      add_edits();
      chosen.reason += "; head includes the job's edits to tracked files";
    }
  }

  void use_range(const Range& range) {
    const auto& [left, right] = range.ends;
    use_revision(Side::head, right);
    if (!range.from_merge_base) return use_revision(Side::base, left);
    const auto base = repository.merge_base(repository.resolve(left), repository.resolve(right));
    if (!base) {
      throw Error("cannot find a merge base of " + quote(left) + " and " + quote(right),
                  "they share no history; name the two commits, as in 'compare BASE HEAD'");
    }
    use_commit(Side::base, "merge base of " + left + " and " + right, *base);
  }
};

}  // namespace

workspace::Contents contents_of(const git::Repository& repository, const git::Commit& commit) {
  workspace::Contents contents{repository.files_of(commit)};
  contents.stores = git::stores_of(contents.files);
  return contents;
}

Revisions choose_one_revision(const git::Repository& repository, const std::string& name,
                              const std::vector<fs::path>& own_files) {
  Chooser chooser{repository, own_files};
  chooser.use_revision(Side::head, name.empty() ? "HEAD" : name);
  if (name.empty()) chooser.add_edits();
  Revisions chosen = std::move(chooser.chosen);
  chosen.sources.base = chosen.sources.head;
  chosen.contents.base = chosen.contents.head;
  return chosen;
}

std::optional<Range> range_in(const std::string& name) {
  // Dots after a colon or a brace belong to a search, as in ":/fix..." or "HEAD^{/a..b}".
  const auto dots = name.find("..");
  if (dots >= name.find(":/") || dots >= name.find("^{/")) return std::nullopt;
  const bool from_merge_base = name.compare(dots, 3, "...") == 0;
  const auto or_head = [](const std::string& end) { return end.empty() ? "HEAD" : end; };
  return Range{
      {or_head(name.substr(0, dots)), or_head(name.substr(dots + (from_merge_base ? 3 : 2)))},
      from_merge_base};
}

Revisions choose_revisions(const git::Repository& repository, const Sides<std::string>& names,
                           const std::optional<CiEvent>& event,
                           const std::vector<fs::path>& own_files) {
  const auto& [base, head] = names;
  Chooser chooser{repository, own_files, {.reason = "named on the command line"}};
  if (const auto range = range_in(base)) {
    if (!head.empty()) {
      throw Error(quote(base) + " names both sides already", "leave out " + quote(head));
    }
    chooser.use_range(*range);
  } else if (!head.empty()) {
    chooser.use_revision(Side::base, base);
    chooser.use_revision(Side::head, head);
  } else if (!base.empty()) {
    chooser.use_working_tree();
    chooser.use_revision(Side::base, base);
    chooser.chosen.reason = "only BASE was named, so head is the working tree";
  } else if (event && may_be_the_jobs_checkout(repository)) {
    chooser.use_ci_event(*event);
  } else if (chooser.use_working_tree()) {
    chooser.use_revision(Side::base, "HEAD");
    chooser.chosen.reason = "tracked files have edits, so those are the change";
  } else {
    chooser.use_revision(Side::base, "HEAD~1");
    chooser.chosen.reason = "no tracked file has edits, so the last commit is the change";
  }
  return std::move(chooser.chosen);
}

std::vector<git::Commit> line_of_commits(const git::Repository& repository,
                                         const git::Commit& oldest, const git::Commit& newest) {
  std::multimap<std::string, std::string> children;
  for (const std::string& id : repository.commits_between(oldest, newest)) {
    for (const std::string& parent : repository.parent_ids({id})) children.emplace(parent, id);
  }
  std::set<std::string> descendants{oldest.id};
  for (std::vector pending{oldest.id}; !pending.empty();) {
    const auto [first, last] = children.equal_range(pending.back());
    pending.pop_back();
    for (auto child = first; child != last; ++child) {
      if (descendants.insert(child->second).second) pending.push_back(child->second);
    }
  }
  if (oldest.id == newest.id || !descendants.contains(newest.id)) {
    throw Error(fmt::format("{:.10} is not an ancestor of {:.10}", oldest.id, newest.id),
                "name the older commit first; for two branches, start from their 'git merge-base'");
  }
  std::vector line{newest};
  while (line.back().id != oldest.id) {
    const std::vector<std::string> parents = repository.parent_ids(line.back());
    line.push_back(repository.resolve(*std::ranges::find_if(
        parents, [&](const std::string& id) { return descendants.contains(id); })));
  }
  std::ranges::reverse(line);
  return line;
}

}  // namespace perfgate::app
