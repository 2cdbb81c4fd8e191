#include "git/repository.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "git/ancestry.hpp"
#include "git/listing.hpp"
#include "git/refs.hpp"
#include "os/files.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::git {
namespace {

// Which parent to take at each step of a suffix such as "~2^2": {0, 0, 1}.
std::vector<std::size_t> steps_of(const std::string& suffix) {
  static const RE2 step(R"(([~^])(\d*))");
  std::vector<std::size_t> steps;
  re2::StringPiece rest(suffix);
  for (std::string sign, digits; RE2::Consume(&rest, step, &sign, &digits);) {
    const std::size_t number = digits.empty() ? 1 : std::stoul(digits);
    if (sign == "~") steps.insert(steps.end(), number, 0);
    if (sign == "^" && number > 0) steps.push_back(number - 1);
  }
  return steps;
}

std::optional<Commit> commit_of(const Lookup& found, const std::string& revision) {
  if (!found.object) return std::nullopt;
  ObjectHandle commit;
  if (git_object_peel(Out(commit), found.object.get(), GIT_OBJECT_COMMIT) < 0) {
    throw Error(fmt::format("revision {} is not a commit", quote(revision)),
                "name a commit, a branch or a tag");
  }
  const char* const summary = git_commit_summary(reinterpret_cast<git_commit*>(commit.get()));
  return Commit{.id = git_oid_tostr_s(git_object_id(commit.get())),
                .subject = summary == nullptr ? "" : printable_line(summary)};
}

}  // namespace

Repository::Repository(const fs::path& folder, const Access& access, Progress& progress)
    : handle_(open_repository(folder, access.trusted_folder)),
      root_(fs::canonical(folder_of(handle_.get()))),
      remote_(std::make_unique<Remote>(handle_.get(), Fetching{access.fetch_commits, &progress})) {}

Repository::~Repository() {
  os::hand_over_new_files(git_repository_commondir(handle_.get()), opened_at_);
}

std::optional<Commit> Repository::find(const std::string& revision) const {
  return commit_of(look_up_revision(handle_.get(), revision), revision);
}

// A full id, or the name that the remote has for a branch or a tag.
std::optional<Commit> Repository::fetch_named(const std::string& name) const {
  const std::string prefix = remote_->name() + "/";
  std::optional<std::string> id = name;
  if (!is_full_id(name)) {
    id =
        remote_->look_up("refs/heads/" + name.substr(name.starts_with(prefix) ? prefix.size() : 0));
  }
  if (!id) id = remote_->look_up("refs/tags/" + name);
  if (!id) return std::nullopt;
  remote_->require_commits({*id}, 1,
                           is_full_id(name) ? "commit " + name.substr(0, 10) : quote(name));
  return find(*id);
}

std::optional<Commit> Repository::fetch_revision(const std::string& revision) const {
  static const RE2 name_and_steps(R"(([^~^:{}]+)((?:[~^]\d{0,5})*))");
  std::string name;
  std::string suffix;
  if (!RE2::FullMatch(revision, name_and_steps, &name, &suffix)) return std::nullopt;
  auto commit = find(name);
  if (!commit) commit = fetch_named(name);

  const auto steps = steps_of(suffix);
  for (std::size_t i = 0; commit && i < steps.size(); ++i) {
    const auto parents = parent_ids(*commit);
    if (steps[i] >= parents.size()) return std::nullopt;
    remote_->require_commits({parents[steps[i]]}, steps.size() - i, quote(revision));
    commit = find(parents[steps[i]]);
  }
  return commit;
}

Commit Repository::resolve(const std::string& revision) const {
  const Lookup found = look_up_revision(handle_.get(), revision);
  if (auto commit = commit_of(found, revision)) return *commit;
  const std::string cause = "cannot find revision " + quote(revision) + ": " + found.failure;
  if (head_commit(handle_.get()).empty()) throw Error(cause, "make a commit first");
  if (auto commit = fetch_revision(revision)) return *commit;
  throw Error(cause, git_repository_is_shallow(handle_.get()) == 1
                         ? "this clone is shallow; check the name, fetch the branch that holds it, "
                           "or run 'git fetch --unshallow'"
                         : "check it against 'git log', or fetch the branch that holds it");
}

std::optional<Commit> Repository::remote_tip(const std::string& branch,
                                             const std::string& address) const {
  const Remote remote(handle_.get(), remote_->fetching(), address);
  const auto id = remote.look_up("refs/heads/" + branch);
  if (!id) return std::nullopt;
  remote.require_commits({*id}, 1, "branch " + quote(branch));
  return find(*id);
}

std::optional<Commit> Repository::last_seen_tip(const std::string& branch) const {
  auto tip = find(fmt::format("refs/remotes/{}/{}", remote_->name(), branch));
  return tip ? tip : find("refs/heads/" + branch);
}

std::string Repository::remote_address() const {
  return has_remote() ? config_value(handle_.get(), "remote." + remote_->name() + ".url") : "";
}

bool Repository::has_remote() const {
  return !remote_->name().empty();
}

bool Repository::history_is_out_of_reach() const {
  return git_repository_is_shallow(handle_.get()) == 1 && !remote_->answers();
}

std::vector<std::string> Repository::parent_ids(const Commit& commit) const {
  return parents_of(handle_.get(), commit.id);
}

CommitFacts Repository::facts_of(const std::string& id) const {
  const Commit commit = resolve(id);
  const std::vector<std::string> parents = parent_ids(commit);
  return {commit.id, commit.subject, git_commit_time(find_commit(handle_.get(), commit.id).get()),
          parents.empty() ? "" : parents.front(), depth_of(handle_.get(), commit.id)};
}

std::string Repository::branch() const {
  return head_branch(handle_.get());
}

std::string Repository::message(const std::string& id) const {
  const CommitHandle commit = find_commit(handle_.get(), id);
  return commit ? git_commit_message(commit.get()) : "";
}

std::optional<Commit> Repository::merge_base(const Commit& one, const Commit& two) const {
  const auto id = diverge(handle_.get(), *remote_, one.id, two.id).merge_base;
  return id ? std::optional(resolve(*id)) : std::nullopt;
}

std::vector<std::string> Repository::commits_between(const Commit& base, const Commit& head) const {
  return diverge(handle_.get(), *remote_, base.id, head.id).commits;
}

Snapshot Repository::files_of(const Commit& commit) const {
  Snapshot snapshot;
  list_commit(handle_.get(), commit.id, "", remote_->fetching(), snapshot);
  return snapshot;
}

Snapshot Repository::working_files(Untracked untracked) const {
  if (git_repository_is_bare(handle_.get()) == 1) {
    throw Error("a bare repository has no working tree", "name both commits: 'compare BASE HEAD'");
  }
  Snapshot snapshot;
  list_working_tree(handle_.get(), "", untracked, remote_->fetching(), snapshot);
  return snapshot;
}

}  // namespace perfgate::git
