// Sorts random integers. The argument is how many.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

int main(int argc, char** argv) {
  std::vector<unsigned> values(argc > 1 ? std::strtoul(argv[1], nullptr, 10) + 1 : 1);
  std::generate(values.begin(), values.end(), std::minstd_rand(1));
  std::sort(values.begin(), values.end());
  std::printf("%u\n", values[values.size() / 2]);
}
