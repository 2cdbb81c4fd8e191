#pragma once

#include "git/snapshot.hpp"
#include "util/files.hpp"
#include "util/progress.hpp"

namespace perfgate::git {

// Writes the snapshot's files under `folder`, which must be absolute. A file that is there
// already with the right content keeps its modification time; other files are left alone.
//
// This does not use libgit2's checkout, which rewrites or trips over the user's index, follows
// the user's line-ending settings, and keeps a changed file of equal size in a reused folder.
//
// If the snapshot is part of a side, `whole` is that side's export, whose attributes apply.
void export_files(const Snapshot& snapshot, const fs::path& folder, Progress& progress,
                  const fs::path& whole = {});

}  // namespace perfgate::git
