#include "execute/slurm/worker.hpp"

#include <fmt/format.h>

#include "config/load_plan.hpp"
#include "execute/executor.hpp"
#include "execute/slurm/order.hpp"
#include "execute/slurm/script.hpp"
#include "model/json/measurements.hpp"
#include "os/machine.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "workspace/cache.hpp"

namespace perfgate::execute {
namespace {

// Of the job's time limit. The rest is for the set-up lines, and for a pair that takes longer.
constexpr double share_for_measuring = 0.8;

// A gate that was killed holds no lock, so another may have built something else in its trees.
void check_trees_are_ours(const workspace::Workspace& workspace) {
  for (const Side side : workspace.sides()) {
    const workspace::BuiltTree& tree = workspace.tree(side);
    const fs::path stamp = workspace::Entry::stamp_of(tree.site.entry);
    if (tree.fault || workspace::Stamp::key_in(stamp) == tree.key) continue;
    throw Error(fmt::format("the build of {} has been removed or replaced", name_of(side)),
                "run the gate again");
  }
}

}  // namespace

void work(const fs::path& folder, os::Host& host, Progress& progress) {
  Order order = read_order(folder / file::order);
  const config::Plan plan =
      config::parse_plan(order.config_text, order.config_file, workload::kinds());
  config::Benchmark benchmark = plan.benchmarks.at(plan.positions.at(order.benchmark));
  benchmark.kind->take({order.overrides.timeout});
  const config::Allocation allocation = benchmark.allocation.value_or(config::Allocation());
  std::vector<std::string> rank_launcher;
  if (!allocation.starts_its_own_ranks) {
    rank_launcher = srun_words(allocation, plan.slurm);
    rank_launcher.push_back(folder / file::launcher);
  }

  workspace::Workspace& workspace = order.workspace;
  workspace.environment = os::inherited_environment();
  for (const Side side : both_sides)
    fs::create_directories(workspace.trees[side].site.tmp = folder / name_of(side));
  const double job_seconds = share_for_measuring * 60 * static_cast<double>(plan.slurm.minutes);
  if (job_seconds > 0 && !(order.options.budget && order.options.budget < job_seconds)) {
    order.options.budget = job_seconds;
    order.options.budget_fix = "raise 'time' under [slurm]";
  }

  check_trees_are_ours(workspace);
  const workspace::Workspaces workspaces{{benchmark.lineage.variant, workspace}};
  const policy::Policy policy{.layers = order.layers};
  const auto executor = local_executor(
      {plan, {&benchmark}, policy, order.options, {}, workspace.has_base, host, progress},
      rank_launcher);
  executor->start(workspaces);
  Measurements result = executor->run();
  if (result.interruption) throw Interrupted(*result.interruption);
  check_trees_are_ours(workspace);

  Measured& measured = result.benchmarks.at(0);
  measured.job = {workspace.environment["SLURM_JOB_ID"],
                  workspace.environment["SLURM_JOB_NODELIST"], os::this_machine()};
  if (allocation.starts_its_own_ranks && measured.main.metric.gauge != Gauge::reported) {
    measured.remarks.warn(
        {WarningKind::own_ranks,
         fmt::format(
             "{} starts its own ranks, so its wall_time includes their launch, and its cpu_time "
             "and "
             "peak_rss may be the launcher's alone. Leave srun or mpirun out of the command.",
             quote(benchmark.table_name()))});
  }
  publish_file(folder / file::result, to_json(result));
}

}  // namespace perfgate::execute
