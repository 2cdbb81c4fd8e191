#pragma once

#include <string>

#include "cli/options.hpp"
#include "util/progress.hpp"

// The commands that use a history file.
namespace perfgate::cli {

// A file that cannot be used is refused before anything is measured.
void compare_and_store(const gate::Request& request, Progress& progress, Report& report);
void record_and_store(const gate::Request& request, Progress& progress, Report& report);

// Writes any files, and returns the text for standard output.
std::string run_history(const Options& options);

}  // namespace perfgate::cli
