#include <iostream>

#include "cli/run.hpp"
#include "os/signals.hpp"
#include "os/terminal.hpp"

int main(int argc, char** argv) {
  perfgate::os::fill_standard_streams();
  perfgate::os::catch_interrupts();
  // The streams' own buffers write again after a signal, and those of stdio do not.
  std::ios::sync_with_stdio(false);
  return perfgate::cli::run({argv + 1, argv + argc}, std::cout, std::cerr,
                            perfgate::os::real_host());
}
