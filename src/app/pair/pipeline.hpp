#pragma once

#include <deque>

#include "app/session.hpp"
#include "app/setup/setup.hpp"
#include "execute/executor.hpp"

namespace perfgate::app {

// The built trees of a run, which no other gate can touch for as long as this lives.
class Pipeline {
 public:
  // Builds. `setup` is expanded, and must outlive this.
  Pipeline(const MeasuringRequest& request, const Setup& setup, const workspace::Project& project,
           const Sides<workspace::Contents>& contents, Session& session,
           bool samples_noise = false);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  // Clears away temporary files and trims the cache, unless an interrupt asks for haste.
  ~Pipeline();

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

schedule::Options options_of(const MeasuringRequest& request, const Setup& setup);

// For a command that gates no change: --filter hides no fault of what did run.
Measurements with_every_fault_picked(Measurements measurements);

// Throws Interrupted if they were cut short.
void throw_if_cut_short(const Measurements& measurements);

}  // namespace perfgate::app
