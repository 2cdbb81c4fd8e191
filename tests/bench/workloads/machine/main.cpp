#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "machine.hpp"

// cold

constexpr long percent_of_work = 100;

int main(int argc, char** argv) {
  Machine machine;
  std::fill_n(machine.text.begin(), 28, 'a');
  run(machine, (argc > 1 ? std::atol(argv[1]) : 1000) * percent_of_work / 100);
  std::printf("%u\n", machine.result + machine.stack[0]);
}
