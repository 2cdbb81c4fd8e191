#pragma once

#include <deque>

#include "app/session.hpp"
#include "app/setup/setup.hpp"
#include "execute/executor.hpp"

namespace perfgate::app {

// What a pipeline is to measure, where that is not the usual.
struct Scope {
  bool samples_noise = false;
  // The rest are for one that goes on from an earlier one, which has taken its shard's share.
  std::optional<std::set<std::string>> benchmarks;
  std::set<std::string> done;  // As in policy::Selection.
  double seconds_spent = 0;    // Of the budget.
};

// The built trees of a run, which no other gate can touch for as long as this lives.
class Pipeline {
 public:
  // Builds. `setup` is expanded, and must outlive this.
  Pipeline(const MeasuringRequest& request, const Setup& setup, const workspace::Project& project,
           const Sides<workspace::Contents>& contents, Session& session, const Scope& scope = {});
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  // Clears away temporary files and trims the cache, unless an interrupt asks for haste.
  ~Pipeline();

  // Head's, if both sides have one.
  [[nodiscard]] std::optional<Fault> failed_build() const;
  // Once. After an interrupt it returns what was measured.
  Measurements measure();

  // After `measure`, to profile with.
  execute::Executor& executor() { return *executor_; }
  [[nodiscard]] const Share& share() const { return share_; }

 private:
  workspace::Cache cache_;
  Share share_;
  std::deque<workspace::Project> projects_;
  std::deque<workspace::Lease> leases_;
  workspace::Workspaces workspaces_;
  std::unique_ptr<execute::Executor> executor_;
  Remarks remarks_;
};

workspace::Cache cache_of(const MeasuringRequest& request, const fs::path& checkout);
schedule::Options options_of(const MeasuringRequest& request, const Setup& setup);

// For a command that gates no change: --filter hides no fault of what did run.
Measurements with_every_fault_picked(Measurements measurements);

// Throws Interrupted if they were cut short.
void throw_if_cut_short(const Measurements& measurements);

}  // namespace perfgate::app
