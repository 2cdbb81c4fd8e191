#pragma once

#include <optional>
#include <string>

#include "app/request.hpp"
#include "workspace/lease.hpp"

namespace perfgate::app {

// The config and the policy files as one side's commit has them.
class CommittedConfig {
 public:
  // `own_file` is the config in use, if there is one.
  CommittedConfig(const git::Snapshot& files, fs::path root, const RulesRequest& request,
                  const fs::path& own_file);

  [[nodiscard]] bool exists() const { return path_ && files_.contains(*path_); }
  // Empty if the side has no config. Each throws Error if what the side has is broken.
  [[nodiscard]] const std::optional<config::Plan>& plan() const;
  // What a run with these flags would enforce. Files outside the repository are read as they are.
  [[nodiscard]] policy::Policy policy(const config::PolicyFlags& flags) const;

 private:
  const git::Snapshot& files_;
  fs::path root_;
  std::optional<fs::path> path_;  // From the top of the repository.
  mutable bool is_parsed_ = false;
  mutable std::optional<config::Plan> plan_;
};

// They refer to `contents`, and so must be used before an overlay changes it.
Sides<CommittedConfig> committed_configs(const Sides<workspace::Contents>& contents,
                                         const fs::path& root, const RulesRequest& request,
                                         const config::Plan& plan);

}  // namespace perfgate::app
