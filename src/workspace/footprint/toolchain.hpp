#pragma once

#include "config/plan.hpp"
#include "workspace/footprint/footprint.hpp"

// What is installed. The watch shows what a build used of it, but not what it looked for in vain.
namespace perfgate::workspace {

Toolchain survey_toolchain(const Environment& environment);

// Something that has come, gone or changed since a watched build, and that it may care about.
std::optional<std::string> changed_tool(const Footprint& footprint, const Toolchain& now,
                                        const config::Build& build, const fs::path& tree);

// Whether one build read a file of the system that another did not.
bool used_more_of_the_system(const Footprint& one, const Footprint& than);

}  // namespace perfgate::workspace
