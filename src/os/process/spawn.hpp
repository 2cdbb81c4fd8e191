#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "util/files.hpp"
#include "util/shell/command.hpp"

namespace perfgate::os {

// Descriptors for the launcher: its three standard streams, and its socket to the gate.
struct Channels {
  int input;
  int output;
  int errors;
  int socket;
};

// Writes the launcher, or this very program, as a file that other machines can run.
void save_launcher(const fs::path& file);
void save_this_program(const fs::path& file);
// The bytes of this very program.
std::string this_program();

// Starts the launcher that is built into this program. The caller reaps it.
pid_t spawn_launcher(const std::vector<std::string>& arguments, const Environment& environment,
                     Channels channels);

}  // namespace perfgate::os
