#include "machine.hpp"

// cold

std::array<Operation, 8> program{add, scan, mix, hash, rotate, order, mix, scan};

void run(Machine& machine, long rounds) {
  for (long round = 0; round < rounds; ++round) {
    for (const Operation operation : program) operation(machine);
  }
}

// cold
