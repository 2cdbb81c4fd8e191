#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git/libgit2.hpp"
#include "git/remote/client.hpp"
#include "util/progress.hpp"

namespace perfgate::git {

// Whether commits may be fetched, and where to say so. A commit's own files, in a partial clone
// or in LFS, are always fetched, as git would for a checkout.
struct Fetching {
  bool commits = false;
  Progress* progress = nullptr;
};

// Brings what a repository lacks from its remote. It adds objects, and changes no ref.
class Remote {
 public:
  Remote(git_repository* repository, Fetching fetching, std::string address = "")
      : repository_(repository), fetching_(fetching), address_(std::move(address)) {}

  [[nodiscard]] Fetching fetching() const { return fetching_; }
  // The address if one was given, else "origin", else the first. Empty if there is none.
  [[nodiscard]] std::string name() const;

  // Makes sure that these commits are here; in a shallow clone, with `depth` generations each.
  // `what` names them in the Error, which gives the command to run where fetching is not allowed.
  void require_commits(const std::vector<std::string>& ids, std::size_t depth,
                       const std::string& what) const;

  // The id that a branch or tag has there now. Empty if it has none, or cannot be asked.
  [[nodiscard]] std::optional<std::string> look_up(const std::string& ref) const;

  [[nodiscard]] bool answers() const;

  // In a partial clone, fetches the commit's missing folders and files.
  void complete(const std::string& commit) const;
  // Why it failed, if it did.
  [[nodiscard]] std::optional<std::string> fetch_large_files(const std::string& commit) const;

  // Runs git on this repository.
  [[nodiscard]] Reply git(std::vector<std::string> arguments, Environment environment = {}) const;

 private:
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::string promisor() const;
  [[nodiscard]] Reply fetch(const std::string& remote, const std::string& option,
                            const std::vector<std::string>& ids) const;

  git_repository* repository_;
  Fetching fetching_;
  std::string address_;
};

}  // namespace perfgate::git
