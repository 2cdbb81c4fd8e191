#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/plan.hpp"

namespace perfgate::execute {

// The command with which a batch script calls perfgate. It is no part of the public interface.
inline constexpr std::string_view worker_command = "slurm-job";

// In a job's log, after the name of a node.
inline constexpr std::string_view blind_node_message = "cannot see perfgate's cache";

// srun and its options, for one run.
std::vector<std::string> srun_words(const config::Allocation& allocation,
                                    const config::SlurmSettings& settings);

// To be started in the job's folder. The benchmark must have an allocation.
std::string batch_script(const config::Benchmark& benchmark, const config::SlurmSettings& settings);

}  // namespace perfgate::execute
