#include "machine.hpp"

// cold

void scan(Machine& machine) {
  std::size_t length = 0;
  while (machine.text[length] != 0 && machine.text[length] != ' ') ++length;
  machine.stack[20] += length;
}

// cold

void hash(Machine& machine) {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; machine.text[i] != 0; ++i) sum += machine.text[i];
  machine.stack[21] ^= sum;
}
