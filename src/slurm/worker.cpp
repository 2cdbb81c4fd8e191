#include "slurm/worker.hpp"

#include <fmt/format.h>

#include "config/load_plan.hpp"
#include "os/machine.hpp"
#include "slurm/order.hpp"
#include "slurm/script.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "workspace/cache.hpp"

namespace perfgate::slurm {
namespace {

// Of the job's time limit. The rest is for the set-up lines, and for a pair that takes longer.
constexpr double share_for_measuring = 0.8;

// A gate that was killed holds no lock, so another may have built something else in its trees.
void check_trees_are_ours(const workspace::Workspace& workspace) {
  for (const Side side : both_sides) {
    const workspace::BuiltTree& tree = workspace.tree(side);
    const auto stamp = workspace::Stamp::load_heading(workspace::Entry::stamp_of(tree.site.entry));
    if (tree.fault || (stamp && stamp->key == tree.key)) continue;
    throw Error(fmt::format("the build of {} has been removed or replaced", name_of(side)),
                "run the gate again");
  }
}

}  // namespace

void work(const fs::path& folder, Progress& progress) {
  Order order = unpack_order(read_file(folder / file::order));
  const config::Plan plan = config::parse_plan(order.config_text, order.config_file);
  std::vector benchmarks{plan.benchmarks.at(plan.positions.at(order.benchmark))};
  config::Benchmark& benchmark = benchmarks.front();
  benchmark.timeout = order.timeout;
  const config::Allocation allocation = benchmark.allocation.value_or(config::Allocation());
  if (!allocation.starts_its_own_ranks) {
    benchmark.rank_launcher = srun_words(allocation, plan.slurm);
    benchmark.rank_launcher.push_back(folder / file::launcher);
  }

  workspace::Workspace& workspace = order.workspace;
  workspace.environment = os::inherited_environment();
  for (const Side side : both_sides)
    fs::create_directories(workspace.trees[side].site.tmp = folder / name_of(side));
  const double job_seconds = share_for_measuring * 60 * static_cast<double>(plan.slurm.minutes);
  const bool job_ends_first =
      job_seconds > 0 && !(order.options.budget && order.options.budget < job_seconds);
  if (job_ends_first) order.options.budget = job_seconds;

  check_trees_are_ours(workspace);
  const workspace::Workspaces workspaces{{benchmark.variant, workspace}};
  measure::Suite suite(benchmarks, workspaces, order.policy, order.options, progress);
  suite.run();
  check_trees_are_ours(workspace);

  measure::Measured measured = suite.results().at(0);
  measured.job = {workspace.environment["SLURM_JOB_ID"],
                  workspace.environment["SLURM_JOB_NODELIST"], os::this_machine()};
  if (measured.fault && job_ends_first) {
    measured.fault->message = replace_all(measured.fault->message,
                                          "raise --budget, or pick fewer benchmarks with --filter",
                                          "raise 'time' under [slurm]");
  }
  if (allocation.starts_its_own_ranks && benchmark.timed) {
    measured.warnings.push_back(fmt::format(
        "{} starts its own ranks, so its wall_time includes their launch, and its cpu_time and "
        "peak_rss may be the launcher's alone. Leave srun or mpirun out of the command.",
        quote(benchmark.table_name())));
  }
  publish_file(folder / file::result, pack(std::move(measured)));
}

}  // namespace perfgate::slurm
