#include "git/refs.hpp"

#include <vector>

#include "git/remote/remote.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::git {
namespace {

constexpr std::string_view branch_prefix = "refs/heads/";

bool has_refs_in_files(git_repository* repository) {
  const std::string storage = config_value(repository, "extensions.refstorage");
  return storage.empty() || storage == "files";
}

// What git prints. Empty if it knows no such name, and an Error if it cannot read the repository.
std::string ask_git(git_repository* repository, const std::vector<std::string>& question) {
  const Remote local(repository, {});
  const Reply reply = local.git(question);
  if (!reply.failure) return std::string(trim(reply.output));
  if (const auto failure = local.git({"for-each-ref", "--count=1"}).failure) {
    throw Error("the git program has to read this repository's references, which are kept as " +
                    quote(config_value(repository, "extensions.refstorage")) + ", and " + *failure,
                "put git 2.45 or later first on PATH, or clone with --ref-format=files");
  }
  return "";
}

}  // namespace

Lookup look_up_revision(git_repository* repository, const std::string& revision) {
  // The name comes before any steps such as "~2". A search of messages, ":/text", has no steps.
  std::string name =
      revision.starts_with(':') ? revision : revision.substr(0, revision.find_first_of("~^"));
  const std::string steps = revision.substr(name.size());
  if (name == "@") name = "HEAD";  // libgit2 knows "@" alone, but not "@~1".
  // libgit2 still takes the steps, so that a shallow clone ends at one place for both kinds.
  if (!is_full_id(name) && !has_refs_in_files(repository)) {
    const std::string id = ask_git(repository, {"rev-parse", "--verify", "--end-of-options", name});
    if (!is_full_id(id)) return {.failure = "git knows no one commit by the name " + quote(name)};
    name = id;
  }
  Lookup found;
  if (git_revparse_single(Out(found.object), repository, (name + steps).c_str()) < 0)
    found.failure = last_error();
  return found;
}

std::string head_commit(git_repository* repository) {
  if (!has_refs_in_files(repository)) return ask_git(repository, {"rev-parse", "--verify", "HEAD"});
  git_oid id{};
  return git_reference_name_to_id(&id, repository, "HEAD") == 0 ? git_oid_tostr_s(&id) : "";
}

std::string head_branch(git_repository* repository) {
  std::string name;
  Owned<git_reference, git_reference_free> head;
  if (!has_refs_in_files(repository)) {
    name = ask_git(repository, {"rev-parse", "--verify", "--symbolic-full-name", "HEAD"});
  } else if (git_repository_head(Out(head), repository) == 0) {
    name = git_reference_name(head.get());
  }
  return name.starts_with(branch_prefix) ? name.substr(branch_prefix.size()) : "";
}

std::map<std::string, std::string> tags_of(git_repository* repository) {
  std::map<std::string, std::string> tags;
  if (!has_refs_in_files(repository)) {
    const std::string listing =
        ask_git(repository, {"for-each-ref", "--format=%(refname) %(objectname)", "refs/tags/"});
    for (const std::string& line : split(listing, '\n')) {
      if (const auto fields = split(line, ' '); fields.size() == 2) tags[fields[0]] = fields[1];
    }
    return tags;
  }
  Owned<git_reference_iterator, git_reference_iterator_free> all;
  check(git_reference_iterator_glob_new(Out(all), repository, "refs/tags/*"), "list the tags");
  for (const char* name = nullptr; git_reference_next_name(&name, all.get()) == 0;) {
    git_oid id{};
    if (git_reference_name_to_id(&id, repository, name) == 0) tags[name] = git_oid_tostr_s(&id);
  }
  return tags;
}

}  // namespace perfgate::git
