#pragma once

#include <set>
#include <string>

#include "git/snapshot.hpp"

// Git keeps no dates, yet make and its like go by them to decide whether a committed file is
// generated again.
namespace perfgate::workspace {

using Paths = std::set<std::string>;

// The files that only one side has, or that differ.
Paths differences(const git::Snapshot& base, const git::Snapshot& head);

struct Dates {
  Paths newer;  // Than the rest, so that what is generated from them is made again.
  Paths older;  // Generated files, to be made again.
};

// Dates an export's tracked files: alike, but for `dates`. In a tree that holds an earlier build,
// `kept` are those that the export did not write, and nothing is dated before that build.
void date_files(const git::Snapshot& files, const fs::path& tree, const Dates& dates,
                const std::optional<Paths>& kept);

}  // namespace perfgate::workspace
