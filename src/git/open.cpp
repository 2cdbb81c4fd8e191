#include <fmt/format.h>

#include "git/libgit2.hpp"
#include "git/remote/client.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::git {
namespace {

fs::path top_above(const fs::path& folder) {
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (fs::exists(above / ".git")) return above;
  }
  return folder;
}

Error has_sha256_ids() {
  return {"this repository has SHA-256 object ids, which perfgate cannot read",
          "gate a SHA-1 copy of it, or measure by other means and use 'perfgate judge'"};
}

// Some versions of libgit2 open such a repository, and some would misread it.
RepositoryHandle with_sha1_ids(RepositoryHandle repository) {
  const std::string format =
      repository ? config_value(repository.get(), "extensions.objectformat") : "";
  if (!format.empty() && format != "sha1") throw has_sha256_ids();
  return repository;
}

Error cannot_open(const fs::path& folder) {
  const std::string reason = last_error();
  if (run_git(folder, {"rev-parse", "--show-object-format"}).output.starts_with("sha256"))
    return has_sha256_ids();
  return {"cannot open the git repository: " + reason, "check it with 'git status'"};
}

}  // namespace

RepositoryHandle open_repository(const fs::path& folder, const fs::path& trusted_folder) {
  start_library();
  RepositoryHandle repository;
  const auto open = [&] {
    return git_repository_open_ext(Out(repository), folder.c_str(), 0, nullptr);
  };
  if (open() == 0) return with_sha1_ids(std::move(repository));
  git_buf found{};
  const int search = git_repository_discover(&found, folder.c_str(), 0, nullptr);
  git_buf_dispose(&found);
  const fs::path top = top_above(folder);
  if (search == GIT_ENOTFOUND && !fs::exists(top / ".git")) {
    throw Error(fmt::format("{} is not in a git repository", quote(folder)),
                "run perfgate inside the repository, or use 'perfgate judge' on result files");
  }
  // Only some versions have a code for a wrong owner.
  git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
  const bool has_another_owner = open() == 0;
  git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 1);
  if (!has_another_owner) throw cannot_open(folder);

  // libgit2 misses some of the ways to trust a folder, such as safe.directory = *, so ask git.
  std::error_code missing;
  const fs::path trusted = fs::canonical(trusted_folder, missing);
  if ((missing || !path_within(top, trusted)) &&
      run_git(folder, {"rev-parse", "--git-dir"}).failure) {
    throw Error(fmt::format("the repository at {} belongs to another user", quote(top)),
                "if you trust it, run: git config --global --add safe.directory " +
                    shell_quote(top.string()));
  }
  git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
  return with_sha1_ids(std::move(repository));
}

RepositoryHandle open_exactly(const fs::path& folder) {
  start_library();
  RepositoryHandle repository;
  git_repository_open_ext(Out(repository), folder.c_str(), GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr);
  return with_sha1_ids(std::move(repository));
}

RepositoryHandle open_store(const Store& store) {
  RepositoryHandle repository = open_exactly(store.git_folder);
  check(repository ? 0 : -1, "open " + quote(store.git_folder));
  return repository;
}

}  // namespace perfgate::git
