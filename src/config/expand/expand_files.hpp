#pragma once

#include <vector>

#include "config/plan.hpp"
#include "git/snapshot.hpp"

namespace perfgate::config {

// Where globs look.
struct FileSources {
  fs::path folder;          // The config's, on disk.
  fs::path folder_in_tree;  // The same, from the top of the snapshots.
  // Null to look on disk alone, which will do for names.
  Sides<const git::Snapshot*> files;
  fs::path inputs_folder;  // Where `Expansion::inputs` will be, from the top of a tree.
};

struct Expansion {
  std::vector<Benchmark> benchmarks;
  std::vector<Subject> removed;  // For files and functions that only base has.
  // The corpora that differ between the sides, by the side that they are taken from. Each side
  // needs a copy, in inputs_folder/SIDE.
  Sides<git::Snapshot> inputs;
  Sides<git::Snapshot> stale_inputs;  // Only the other side has them, so the copy must not.
  std::vector<std::string> notices;
};

// From the folder that commands run in, and never like an option. Both are from the config's.
std::string path_for_command(const fs::path& path, const fs::path& cwd);

// Makes a benchmark of each file of a corpus, and of each part that a kind finds in its files.
// Throws Error if a glob matches nothing, or there are more than most_benchmarks.
Expansion expand_files(const std::vector<Benchmark>& benchmarks, const FileSources& sources);

}  // namespace perfgate::config
