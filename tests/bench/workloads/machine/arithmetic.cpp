#include "machine.hpp"

// cold

void add(Machine& machine) {
  machine.stack[machine.result % 64] += machine.result;
}

// cold

void mix(Machine& machine) {
  machine.result = machine.result * 1664525 + 1013904223;
}

// cold

void rotate(Machine& machine) {
  const std::uint32_t first = machine.stack[0];
  for (std::size_t i = 0; i < 12; ++i) machine.stack[i] = machine.stack[i + 1] ^ machine.text[i];
  machine.stack[12] = first;
}
