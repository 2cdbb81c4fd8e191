#pragma once

#include "workspace/stamp.hpp"

// When a build on top of an earlier one gives what a clean build would. Each reason that it may not
// is a clause.
namespace perfgate::workspace {

// Before the build: `files` differ from those of `last` by more than edits to sources.
std::optional<std::string> change_beyond_sources(const Stamp& last, const git::Snapshot& files);

// After the build: something that read an edited file before has not read it again, so the build
// system does not know all that depends on that file.
std::optional<std::string> edit_not_followed(const Stamp& last, const git::Snapshot& files,
                                             const os::FileUse& use, const fs::path& tree);

}  // namespace perfgate::workspace
