#pragma once

#include <ctime>

#include "util/files.hpp"

namespace perfgate::os {

// Replaces a file of the user's own by a copy with the same mode and date, and pages of its own in
// memory. False if it could not.
bool copy_in_place(const fs::path& path);

// If root runs this in another user's folder, gives that user the files that root has made in it.
void hand_over_new_files(const fs::path& folder, std::time_t since);

// The file of this very program.
fs::path this_program_path();

}  // namespace perfgate::os
