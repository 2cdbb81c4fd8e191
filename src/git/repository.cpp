#include "git/repository.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "git/libgit2.hpp"
#include "git/listing.hpp"

namespace perfgate::git {
namespace {

constexpr const char* deepen =
    "this clone is shallow; run 'git fetch --unshallow', or check out with more depth";

Error cannot_open(const fs::path& folder) {
  const std::string reason = last_error();
  const auto mentions = [&](const char* text) { return reason.find(text) != std::string::npos; };
  if (mentions("could not find repository")) {
    return {fmt::format("{} is not in a git repository", quote(folder.string())),
            "run perfgate inside the repository, or use 'perfgate judge' on result files"};
  }
  if (mentions("safe.directory") || mentions("not owned")) {
    return {fmt::format("the repository at {} belongs to another user", quote(folder.string())),
            "if you trust it, run 'git config --global --add safe.directory PATH' with the "
            "path of its top folder"};
  }
  return {"cannot open the git repository: " + reason,
          "perfgate reads repositories with SHA-1 objects and plain (not reftable) references"};
}

ObjectHandle find_commit(git_repository* repository, const std::string& revision) {
  // libgit2 knows "@" alone, but not "@~1".
  const bool at_sign = revision.starts_with("@~") || revision.starts_with("@^");
  const std::string spelling = at_sign ? "HEAD" + revision.substr(1) : revision;
  ObjectHandle object;
  if (git_revparse_single(out(object), repository, spelling.c_str()) < 0) {
    const std::string cause =
        fmt::format("cannot find revision {}: {}", quote(revision), last_error());
    if (git_repository_is_shallow(repository) == 1) throw Error(cause, deepen);
    if (git_repository_head_unborn(repository) == 1) throw Error(cause, "make a commit first");
    throw Error(cause, "check it against 'git log', or fetch the branch that holds it");
  }
  ObjectHandle commit;
  if (git_object_peel(out(commit), object.get(), GIT_OBJECT_COMMIT) < 0) {
    throw Error(fmt::format("revision {} is not a commit", quote(revision)),
                "name a commit, a branch or a tag");
  }
  return commit;
}

}  // namespace

Repository::Repository(const fs::path& folder) {
  start_library();
  RepositoryHandle opened;
  if (git_repository_open_ext(out(opened), folder.c_str(), 0, nullptr) < 0) {
    throw cannot_open(folder);
  }
  handle_ = std::move(opened);
  const char* const workdir = git_repository_workdir(handle_.get());
  root_ = fs::canonical(workdir != nullptr ? workdir : git_repository_path(handle_.get()));
}

Commit Repository::resolve(const std::string& revision) const {
  const ObjectHandle object = find_commit(handle_.get(), revision);
  const char* const summary = git_commit_summary(reinterpret_cast<git_commit*>(object.get()));
  return {.id = git_oid_tostr_s(git_object_id(object.get())),
          .subject = summary == nullptr ? "" : printable_line(summary)};
}

Commit Repository::merge_base(const std::string& one, const std::string& two) const {
  const ObjectHandle first = find_commit(handle_.get(), one);
  const ObjectHandle second = find_commit(handle_.get(), two);
  git_oid base{};
  if (git_merge_base(&base, handle_.get(), git_object_id(first.get()),
                     git_object_id(second.get())) < 0) {
    throw Error(fmt::format("cannot find a merge base of {} and {}", quote(one), quote(two)),
                git_repository_is_shallow(handle_.get()) == 1
                    ? deepen
                    : "they share no history; name the two commits, as in 'compare BASE HEAD'");
  }
  return resolve(git_oid_tostr_s(&base));
}

Snapshot Repository::files_of(const Commit& commit) const {
  Snapshot snapshot;
  list_commit(handle_.get(), *git_object_id(find_commit(handle_.get(), commit.id).get()), "",
              snapshot);
  return snapshot;
}

Snapshot Repository::working_files() const {
  if (git_repository_is_bare(handle_.get()) == 1) {
    throw Error("a bare repository has no working tree", "name both commits: 'compare BASE HEAD'");
  }
  Snapshot snapshot;
  list_working_tree(handle_.get(), "", snapshot);
  return snapshot;
}

}  // namespace perfgate::git
