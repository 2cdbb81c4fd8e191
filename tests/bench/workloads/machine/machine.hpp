#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// A small stack machine. Its many short loops and calls make it sensitive to where its code lies.
// tests/bench/layout.py puts code that never runs at the lines that say "cold".

struct Machine {
  std::array<std::uint32_t, 64> stack{};
  std::array<unsigned char, 256> text{};
  std::uint32_t result = 1;
};

using Operation = void (*)(Machine&);

void add(Machine& machine);
void mix(Machine& machine);
void rotate(Machine& machine);
void scan(Machine& machine);
void hash(Machine& machine);
void order(Machine& machine);

void run(Machine& machine, long rounds);
