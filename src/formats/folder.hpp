#pragma once

#include <span>

#include "formats/formats.hpp"
#include "util/files.hpp"

namespace perfgate::formats {

// The results of each file in a folder and below it, in natural order: run2 before run10. A file
// may be a run, or a part of one. Other renderings of the same results are left out. Throws Error,
// as `read` does, and if there are none.
std::vector<Results> read_folder(const std::string& format, const fs::path& folder,
                                 const std::vector<int>& good_statuses);

// A folder may hold a file for each of several programs. A name that two of them use, on any of
// these sides, gets its program in its context.
void keep_programs_apart(const std::vector<std::span<Results>>& sides);

// Of the files that one launch wrote. Readings may repeat, until their settings have been weighed.
Results as_one_run(std::vector<Results> files);

}  // namespace perfgate::formats
