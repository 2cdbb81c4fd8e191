#pragma once

#include "git/snapshot.hpp"
#include "util/files.hpp"
#include "util/shell/command.hpp"
#include "workspace/tree/dates.hpp"

// What one side's build may take from the other's, to save doing the same work twice.
namespace perfgate::workspace {

// Variables under which ccache finds a file's object whichever tree the file is in. There are none
// if the sources may find files by __FILE__, which ccache then makes relative.
Environment ccache_settings(const git::Snapshot& files, const fs::path& tree);

// Copies what cargo has compiled of other people's crates, which cargo then checks as it would its
// own. One that may have been made from a file of `from` is left. Returns how many were copied.
std::size_t copy_cargo_dependencies(const git::Snapshot& files, const Paths& differing,
                                    const fs::path& from, const fs::path& to);

}  // namespace perfgate::workspace
