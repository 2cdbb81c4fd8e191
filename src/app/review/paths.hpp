#pragma once

#include "app/setup/committed_config.hpp"
#include "app/setup/setup.hpp"

namespace perfgate::app {

// The names of the plan's benchmarks whose `paths` the change stays out of. There are none if it
// changes the config or the policy. `folder` is the config's. Throws Error for `paths` that match
// no file at all, and warns of those that have one such glob.
std::set<std::string> find_untouched(const Sides<CommittedConfig>& configs, const Setup& setup,
                                     const config::PolicyFlags& flags, const fs::path& folder,
                                     Remarks& remarks);

}  // namespace perfgate::app
