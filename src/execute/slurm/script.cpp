#include "execute/slurm/script.hpp"

#include <fmt/format.h>

#include "execute/slurm/order.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::execute {
namespace {

// sbatch splits its lines at spaces, ends them at #, and knows quotes and backslashes.
std::string directive_word(const std::string& text) {
  return text.find_first_of(" \t#'\"\\") == std::string::npos ? text : in_double_quotes(text);
}

std::string directives(const config::Allocation& allocation,
                       const config::SlurmSettings& settings) {
  // A job that Slurm started again would join runs from two sets of nodes.
  std::vector<std::string> options{fmt::format("--nodes={}", allocation.nodes),
                                   fmt::format("--ntasks-per-node={}", allocation.ranks_per_node),
                                   fmt::format("--cpus-per-task={}", allocation.threads),
                                   "--no-requeue"};
  for (const auto& [name, value] : settings.placement)
    options.push_back(fmt::format("--{}={}", name, directive_word(value)));
  if (const std::size_t minutes = settings.minutes; minutes > 0)
    options.push_back(fmt::format("--time={:02}:{:02}:00", minutes / 60, minutes % 60));
  for (const std::string& argument : settings.sbatch_args) {
    if (argument.starts_with('-')) {
      options.push_back(directive_word(argument));
    } else {
      options.back() += " " + directive_word(argument);
    }
  }
  return "#SBATCH " + join(options, "\n#SBATCH ");
}

}  // namespace

std::vector<std::string> srun_words(const config::Allocation& allocation,
                                    const config::SlurmSettings& settings) {
  // Since 22.05, srun does not take --cpus-per-task from the allocation.
  std::vector<std::string> words{"srun",
                                 fmt::format("--nodes={}", allocation.nodes),
                                 fmt::format("--ntasks={}", allocation.ranks()),
                                 fmt::format("--ntasks-per-node={}", allocation.ranks_per_node),
                                 fmt::format("--cpus-per-task={}", allocation.threads),
                                 "--cpu-bind=cores",
                                 "--kill-on-bad-exit=1",
                                 "--export=ALL"};
  append(words, settings.srun_args);
  return words;
}

std::string batch_script(const config::Benchmark& benchmark,
                         const config::SlurmSettings& settings) {
  const config::Allocation allocation = benchmark.allocation.value_or(config::Allocation());
  const std::string launch =
      allocation.starts_its_own_ranks ? "" : Command{srun_words(allocation, settings)}.text() + " ";
  std::string setup;
  for (const std::string& line : settings.setup) setup += replace_all(line, "\r\n", "\n") + "\n";
  return fmt::format(
      R"(#!/bin/bash
{directives}
set -e
job=$PWD
trap ': >"$job/{ended}"' EXIT
{setup}export OMP_NUM_THREADS={threads} SRUN_CPUS_PER_TASK={threads} SLURM_CPU_BIND=cores
# With no PMI, or the wrong kind, each rank of an MPI program would run alone.
[[ -n ${{SLURM_MPI_TYPE-}} ]] || export PERFGATE_MPI_TYPES=$(srun --mpi=list 2>&1)
if [[ $(scontrol show config) =~ MpiDefault\ *=\ (none|.null) && ${{PERFGATE_MPI_TYPES-}} == *pmi2* ]]; then
  export SLURM_MPI_TYPE=${{SLURM_MPI_TYPE:-pmi2}}
fi
srun --nodes={nodes} --ntasks={nodes} --ntasks-per-node=1 --cpu-bind=none /bin/sh -c \
  'test -e "$0" || {{ echo "$SLURMD_NODENAME $1"; exit 1; }}' "$job/{order}" "{blind}"

# Base and head take turns at this, each in its own tree, until the verdict is known:
#   {run}
"$job/{program}" {worker} "$job"
)",
      fmt::arg("directives", directives(allocation, settings)), fmt::arg("ended", file::ended),
      fmt::arg("setup", setup), fmt::arg("threads", allocation.threads),
      fmt::arg("nodes", allocation.nodes), fmt::arg("order", file::order),
      fmt::arg("blind", blind_node_message),
      fmt::arg("run", printable_line(launch + benchmark.kind->text())),
      fmt::arg("program", file::program), fmt::arg("worker", worker_command));
}

}  // namespace perfgate::execute
