// A chain of integer operations that touches no memory. The argument is the number of steps.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  const long steps = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
  std::uint64_t state = 1;
  for (long i = 0; i < steps; ++i) state = (state ^ (state >> 29)) * 0x9e3779b97f4a7c15U + 1;
  std::printf("%lu\n", state);
}
