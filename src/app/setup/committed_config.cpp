#include "app/setup/committed_config.hpp"

#include "config/load_plan.hpp"
#include "util/error.hpp"
#include "workload/kind.hpp"

namespace perfgate::app {

CommittedConfig::CommittedConfig(const git::Snapshot& files, fs::path root,
                                 const RulesRequest& request, const fs::path& own_file)
    : files_(files), root_(std::move(root)) {
  if (!request.config.empty()) {
    path_ = path_within(own_file, root_);
    return;
  }
  // The search is made again, since a change can add a nearer config or remove the only one.
  fs::path folder = path_within(fs::current_path(), root_).value_or(".");
  for (bool at_top = false; !at_top && !path_; folder = folder.parent_path()) {
    const fs::path candidate = (folder / config::config_name).lexically_normal();
    if (files.contains(candidate)) path_ = candidate;
    at_top = folder.empty();
  }
}

const std::optional<config::Plan>& CommittedConfig::plan() const {
  if (plan_) return plan_;
  if (const auto written = text(); written && path_) {
    plan_ = config::parse_plan(*written, *path_, workload::kinds());
    plan_->file = root_ / *path_;
    plan_->policy.extends.folder = plan_->file.parent_path();
  }
  return plan_;
}

policy::Policy CommittedConfig::policy(const config::PolicyFlags& flags) const {
  const auto read = [&](const fs::path& file) {
    const auto inside = path_within(fs::absolute(file).lexically_normal(), root_);
    const auto committed = inside ? git::read(files_, *inside) : std::nullopt;
    // One that this side lacks is generated, or was named by --policy.
    return committed ? committed : config::read_policy_file(file);
  };
  const auto& own = plan();
  return config::load_policy(own ? own->policy : config::ProjectPolicy(), flags, read);
}

Sides<CommittedConfig> committed_configs(const Sides<workspace::Contents>& contents,
                                         const fs::path& root, const RulesRequest& request,
                                         const config::Plan& plan) {
  return {{contents.base.files, root, request, plan.file},
          {contents.head.files, root, request, plan.file}};
}

BaseConfig::BaseConfig(const Sides<CommittedConfig>& configs, const config::Plan& own,
                       const MeasuringRequest& request) {
  if (!request.run.empty()) return;
  try {
    plan_ = configs.base.plan();
    // If head has no config either, it is kept out of git, and says nothing about base.
    if (!plan_ && configs.head.exists()) plan_.emplace();
  } catch (const Error&) {
    plan_.reset();  // A config that was broken then must not fail the gate now.
  }
  if (!plan_) return;
  for (config::Benchmark& old : plan_->benchmarks) {
    if (const config::Benchmark* const now = own.successor_of(old, *plan_)) {
      auto position = plan_->positions.extract(old.name);
      position.key() = old.name = now->name;
      plan_->positions.insert(std::move(position));
    }
  }
}

bool BaseConfig::lacks_benchmark(const std::string& name) const {
  return plan_ && plan_->find(name) == nullptr;
}

bool BaseConfig::lacks_pattern(const std::string& benchmark, const std::string& metric) const {
  if (!plan_) return false;
  const config::Benchmark* const known = plan_->find(benchmark);
  return known == nullptr || (!known->kind->is_open() && !known->printed_metric(metric));
}

std::vector<Subject> BaseConfig::removed_from(const config::Plan& plan) const {
  std::vector<Subject> removed;
  if (!plan_) return removed;
  for (const config::Benchmark& old : plan_->benchmarks) {
    const config::Benchmark* const kept = plan.find(old.name);
    if (kept == nullptr) {
      removed.push_back(old.main_subject());
      continue;
    }
    for (const Metric& metric : old.kind->printed_metrics()) {
      if (!kept->printed_metric(metric.name))
        removed.push_back({.benchmark = old.name, .metric = metric});
    }
  }
  return removed;
}

}  // namespace perfgate::app
