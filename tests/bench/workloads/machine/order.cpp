#include "machine.hpp"

// cold

void order(Machine& machine) {
  std::size_t place = 0;
  while (place < 24 && machine.text[place] < 'z') ++place;
  machine.stack[22] += place;
}

// cold
