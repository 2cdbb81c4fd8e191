#pragma once

#include <map>
#include <string>

#include "config/plan.hpp"
#include "util/files.hpp"

namespace perfgate::workspace {

// What any build may depend on besides its tree: a hash of each part, by the part's name.
// `folder` is the config's folder in the user's checkout.
std::map<std::string, std::string> build_recipe(const config::Build& build, const fs::path& folder,
                                                Environment environment);

}  // namespace perfgate::workspace
