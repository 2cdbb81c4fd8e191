#include "git/libgit2.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::git {

void start_library() {
  [[maybe_unused]] static const bool started = [] {
    git_libgit2_init();
    // libgit2 refuses an extension that it is not told of. git/open.cpp checks the object format,
    // and git/refs.cpp heeds the ref storage. The others change nothing that perfgate reads.
    std::array extensions{"objectformat",        "refstorage",      "worktreeconfig",
                          "partialclone",        "preciousobjects", "relativeworktrees",
                          "submodulepathconfig", "noop-v1"};
    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
    // Like git's checkout, rely on zlib's checksum and do not hash every object again.
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
    return true;
  }();
}

std::string last_error() {
  const git_error* const error = git_error_last();
  return error == nullptr ? "unknown error" : printable_line(error->message);
}

std::string fix_for_last_error() {
  const git_error* const error = git_error_last();
  switch (error == nullptr ? GIT_ERROR_NONE : error->klass) {
    case GIT_ERROR_NOMEMORY: return "free some memory, or raise the limit on it (ulimit -v)";
    case GIT_ERROR_OS:
    case GIT_ERROR_FILESYSTEM:
      return "check that there is free disk space and memory, and that the files can be used";
    default: return "check the repository with 'git status' and 'git fsck'";
  }
}

void check(int status, const std::string& doing) {
  if (status >= 0) return;
  throw Error(fmt::format("cannot {}: {}", doing, last_error()), fix_for_last_error());
}

fs::path folder_of(git_repository* repository) {
  const char* const workdir = git_repository_workdir(repository);
  return fs::path(workdir != nullptr ? workdir : git_repository_path(repository)).parent_path();
}

BlobHandle read_blob(git_repository* repository, const File& file, const std::string& path) {
  const git_oid oid = to_oid(file.id);
  BlobHandle blob;
  check(git_blob_lookup(Out(blob), repository, &oid), "read " + quote(path) + " from git");
  return blob;
}

std::string_view content_of(const git_blob* blob) {
  return {static_cast<const char*>(git_blob_rawcontent(blob)),
          static_cast<std::size_t>(git_blob_rawsize(blob))};
}

ObjectId to_id(const git_oid& oid) {
  ObjectId id;  // A git_oid may have room for a longer hash, and a field for its kind.
  std::copy_n(oid.id, id.size(), id.begin());
  return id;
}

git_oid to_oid(const ObjectId& id) {
  git_oid oid{};
  git_oid_fromraw(&oid, id.data());
  return oid;
}

bool is_full_id(std::string_view text) {
  return text.size() == 2 * ObjectId().size() &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

CommitHandle find_commit(git_repository* repository, const std::string& id) {
  git_oid oid{};
  CommitHandle commit;
  if (is_full_id(id) && git_oid_fromstr(&oid, id.c_str()) == 0) {
    git_commit_lookup(Out(commit), repository, &oid);
  }
  return commit;
}

std::string config_value(git_repository* repository, const std::string& key) {
  Owned<git_config, git_config_free> config;
  check(git_repository_config_snapshot(Out(config), repository), "read git's configuration");
  const char* value = nullptr;
  return git_config_get_string(&value, config.get(), key.c_str()) == 0 ? value : "";
}

}  // namespace perfgate::git
