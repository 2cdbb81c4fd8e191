#pragma once

#include <optional>
#include <string>
#include <vector>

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
  [[nodiscard]] const git::Snapshot& files() const { return files_; }
  [[nodiscard]] std::optional<std::string> text() const {
    return path_ ? git::read(files_, *path_) : std::nullopt;
  }
  // Empty if the side has no config. Each throws Error if what the side has is broken.
  [[nodiscard]] const std::optional<config::Plan>& plan() const;
  // What a run with these flags would enforce. Files outside the repository are read as they are.
  [[nodiscard]] policy::Policy policy(const config::PolicyFlags& flags) const;

 private:
  const git::Snapshot& files_;
  fs::path root_;
  std::optional<fs::path> path_;  // From the top of the repository.
  mutable std::optional<config::Plan> plan_;
};

// They refer to `contents`, and so must be used before an overlay changes it.
Sides<CommittedConfig> committed_configs(const Sides<workspace::Contents>& contents,
                                         const fs::path& root, const RulesRequest& request,
                                         const config::Plan& plan);

// Which benchmarks base's own copy of the config has. That tells a new benchmark from a broken
// one, and shows which have been removed.
class BaseConfig {
 public:
  // Knows nothing: no benchmark is new, and none removed.
  BaseConfig() = default;
  // `own` is the config in use. Base's benchmarks take the new names that it gives them. It
  // knows nothing if --run stands in for the config.
  BaseConfig(const Sides<CommittedConfig>& configs, const config::Plan& own,
             const MeasuringRequest& request);

  [[nodiscard]] bool lacks_benchmark(const std::string& name) const;
  [[nodiscard]] bool lacks_pattern(const std::string& benchmark, const std::string& metric) const;
  [[nodiscard]] std::vector<Subject> removed_from(const config::Plan& plan) const;

 private:
  std::optional<config::Plan> plan_;
};

}  // namespace perfgate::app
