#pragma once

#include "config/plan.hpp"
#include "workspace/footprint/footprint.hpp"

// Any variable might steer a build, so all are in its key, but for two kinds that change from one
// run to the next. Those of the terminal and the login never count. Those that name the CI job
// count for a build that names them.
namespace perfgate::workspace {

bool is_in_every_key(const std::string& variable);

// Notes the job's variables that are named by the command, or by a file or script that it used.
void note_variables(Footprint& footprint, const config::Build& build, const fs::path& tree,
                    const Environment& environment);

// One of those whose value is no longer the same.
std::optional<std::string> changed_variable(const Footprint& footprint,
                                            const Environment& environment);

}  // namespace perfgate::workspace
