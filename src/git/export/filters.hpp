#pragma once

#include <string>
#include <vector>

#include "git/snapshot.hpp"

struct git_repository;

// What libgit2 leaves out of a checkout: `filter` drivers and `working-tree-encoding`. The git
// program applies them. LFS has code of its own, and counts as no driver here.
namespace perfgate::git {

// From .gitattributes. Empty unless it is set to some text.
std::string attribute(git_repository* repository, const char* path, const char* name);

// Whether a file's attributes ask for an encoding, or for a driver that `configured` defines.
bool needs_filtering(git_repository* attributes, git_repository* configured, const char* path);

// Writes `files`, which share one store, under `folder` as a checkout would. `tree` is the export
// that has their attributes, and the drivers run in it. Throws Error if one cannot be converted.
void write_filtered(const Snapshot& files, const fs::path& tree, const fs::path& folder);

// The id that 'git add' would give a file of the working tree. Empty if git cannot tell.
std::string filtered_id(git_repository* repository, const char* path);

// How the stores' drivers are configured. Exports of one snapshot differ only if this does.
std::string filter_settings(const std::vector<Store>& stores);

}  // namespace perfgate::git
