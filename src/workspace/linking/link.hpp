#pragma once

#include "util/files.hpp"
#include "util/shell/command.hpp"

namespace perfgate::workspace {

// One run of a linker in a build, in a form that can be run again.
struct LinkerRun {
  std::vector<std::string> arguments;  // The linker's path first. They name no output.
  fs::path directory;
  Environment variables;  // Those that a linker heeds.
  fs::path output;
  fs::path kept;  // Its folder of those inputs that the build went on to remove or replace.

  [[nodiscard]] bool is_of_go() const { return fs::path(arguments.front()).filename() == "link"; }
};

// In an entry of the cache.
fs::path links_folder(const fs::path& entry);

// Oldest first. None if the entry has no list that can be read.
std::vector<LinkerRun> load_links(const fs::path& entry);
void save_links(const std::vector<LinkerRun>& links, const fs::path& entry);

}  // namespace perfgate::workspace
