#pragma once

#include <string>

namespace perfgate::os {

// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, which long tasks poll for.
void catch_interrupts();

bool interrupted();
// Throws Interrupted if a stop was requested.
void throw_if_interrupted();

// 11 is "SIGSEGV".
std::string signal_name(int signal);

}  // namespace perfgate::os
