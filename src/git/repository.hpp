#pragma once

#include <ctime>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "git/snapshot.hpp"
#include "model/history.hpp"
#include "util/files.hpp"
#include "util/progress.hpp"

struct git_repository;

namespace perfgate::git {

class Remote;

struct Commit {
  std::string id;
  std::string subject;
};

// What a CI job allows, and a user's own machine does not.
struct Access {
  bool fetch_commits = false;
  fs::path trusted_folder;  // A repository in it may belong to another user.
};

// The user's repository. Fetching adds objects to it; nothing here changes a file, a ref or the
// index. What is not there and cannot be fetched is an Error that gives the command to run.
class Repository {
 public:
  // The repository that holds `folder`.
  Repository(const fs::path& folder, const Access& access, Progress& progress);
  ~Repository();

  // The canonical top of the working tree; for a bare repository, its own folder.
  [[nodiscard]] const fs::path& root() const { return root_; }

  [[nodiscard]] Commit resolve(const std::string& revision) const;
  // Never fetches.
  [[nodiscard]] std::optional<Commit> find(const std::string& revision) const;
  // A branch as the remote has it now. Empty if the remote lacks it, or cannot be asked. An
  // `address` stands in for the remote.
  [[nodiscard]] std::optional<Commit> remote_tip(const std::string& branch,
                                                 const std::string& address = "") const;
  [[nodiscard]] std::optional<Commit> last_seen_tip(const std::string& branch) const;

  [[nodiscard]] bool has_remote() const;
  [[nodiscard]] std::string remote_address() const;
  // Whether a commit that cannot be found may be an ancestor all the same: the clone is shallow,
  // and its remote does not answer.
  [[nodiscard]] bool history_is_out_of_reach() const;

  [[nodiscard]] std::vector<std::string> parent_ids(const Commit& commit) const;
  [[nodiscard]] CommitFacts facts_of(const std::string& id) const;
  // Empty if HEAD is detached.
  [[nodiscard]] std::string branch() const;
  [[nodiscard]] std::string message(const std::string& id) const;
  // Empty if they share no history.
  [[nodiscard]] std::optional<Commit> merge_base(const Commit& one, const Commit& two) const;
  // The ids of the commits that head has and base lacks.
  [[nodiscard]] std::vector<std::string> commits_between(const Commit& base,
                                                         const Commit& head) const;

  [[nodiscard]] Snapshot files_of(const Commit& commit) const;
  // With edits, deletions and untracked files, and without ignored ones.
  [[nodiscard]] Snapshot working_files(Untracked untracked = Untracked::included) const;

 private:
  [[nodiscard]] std::optional<Commit> fetch_named(const std::string& name) const;
  [[nodiscard]] std::optional<Commit> fetch_revision(const std::string& revision) const;

  std::shared_ptr<git_repository> handle_;
  fs::path root_;
  std::unique_ptr<const Remote> remote_;
  std::time_t opened_at_ = std::time(nullptr) - 1;  // A file system's clock can lag the system's.
};

}  // namespace perfgate::git
