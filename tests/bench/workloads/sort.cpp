// Sorts random integers. The argument is how many. They are sorted in blocks, as the time of one
// big sort moves by a percent with the luck of its first pivots.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

int main(int argc, char** argv) {
  constexpr long block = 65536;
  const long count = argc > 1 ? std::strtol(argv[1], nullptr, 10) + 1 : 1;
  std::vector<unsigned> values(count);
  std::generate(values.begin(), values.end(), std::minstd_rand(1));
  for (long first = 0; first < count; first += block) {
    std::sort(values.begin() + first, values.begin() + std::min(first + block, count));
  }
  std::printf("%u\n", values[count / 2]);
}
