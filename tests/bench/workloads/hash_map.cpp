// Counts random keys in a std::unordered_map of a few MiB. The argument is the number of updates.

#include <cstdio>
#include <cstdlib>
#include <random>
#include <unordered_map>

int main(int argc, char** argv) {
  const long updates = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
  std::unordered_map<unsigned long, long> counts;
  std::minstd_rand random(1);
  for (long i = 0; i < updates; ++i) ++counts[random() % 100'000 * 2654435761U];
  std::printf("%zu\n", counts.size());
}
