#pragma once

#include <map>
#include <memory>

#include "policy/deal.hpp"
#include "policy/policy.hpp"
#include "policy/selection.hpp"
#include "util/progress.hpp"
#include "workload/inspect/provenance.hpp"
#include "workload/inspect/unaffected.hpp"
#include "workload/layout/relinked_program.hpp"
#include "workload/workload.hpp"

namespace perfgate::workload {

// What came before the first launch of a benchmark, and need not be done for another again.
struct Done {
  Faults faults;
  workspace::SetupTimes times;
};

// What the workloads of a run share. It must outlive them.
struct Context {
  os::Host& host;
  Progress& progress;
  const workspace::Workspaces& workspaces;
  policy::Selection selection;
  const policy::Policy& policy;
  bool may_use_two_cores = true;
  std::vector<std::string> rank_launcher;  // In a Slurm job: the words that start the ranks.
  policy::Deal* deal = nullptr;            // For the names that programs list. Null takes all.
  std::map<std::string, Done> done;
  std::map<std::string, Changes> changes;  // By variant, once it is needed.
  std::map<std::string, TwinTrees> twins;  // Likewise.
  RelinkedPrograms relinked;
  std::map<std::string, double> longest_of_head;  // In seconds, of each benchmark's launches.
  std::optional<std::int64_t> start;  // Of the first launches, by the file system's clock.

  [[nodiscard]] const workspace::Workspace& workspace_of(const config::Benchmark& benchmark) const {
    return workspaces.at(benchmark.lineage.variant);
  }
  Changes& changes_of(const config::Benchmark& benchmark) {
    return changes.try_emplace(benchmark.lineage.variant, workspace_of(benchmark)).first->second;
  }
  TwinTrees& twin_trees_of(const config::Benchmark& benchmark) {
    return twins.try_emplace(benchmark.lineage.variant, workspace_of(benchmark)).first->second;
  }
};

// A benchmark, ready to be measured. With no workload, `measured` is complete.
struct Item {
  Measured measured;
  std::shared_ptr<Workload> workload;
  CaseId id = 0;
};

// A kind of benchmark that can be measured. In both calls, `benchmark` is the one that has this
// kind, and outlives what is returned; and head has been built.
class Kind : public config::Kind {
 public:
  // Must run nothing, as a run may write into the trees. It gives a workload, or fills `measured`.
  virtual std::unique_ptr<Workload> start(const config::Benchmark& benchmark, Context& context,
                                          Measured& measured) const = 0;

  // After every benchmark has started: further cases, which only its program can tell of.
  virtual std::vector<Item> list(const config::Benchmark& /*benchmark*/, Context& /*context*/,
                                 Measured& /*measured*/) const {
    return {};
  }
};

// The table of kinds.
const config::KindReaders& kinds();

// With nothing measured.
Measured heading_of(const config::Benchmark& benchmark);

// Unless the benchmark allows its kind, gives a firm doubt as a fault, or adds a weak one to
// `remarks`. The fault is head's, so that neither --accept nor on_base_error can pass it.
std::optional<Fault> raise(const Doubt& doubt, const Measured& heading, Remarks& remarks);

// Each benchmark in order, and then what their programs list. They must be of `kinds()`.
std::vector<Item> items_of(const std::vector<const config::Benchmark*>& benchmarks,
                           Context& context);

}  // namespace perfgate::workload
