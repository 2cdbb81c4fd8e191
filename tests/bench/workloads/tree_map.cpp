// Counts random keys in a std::map of 3 MiB. The argument is the number of updates.

#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>

int main(int argc, char** argv) {
  const long updates = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
  std::map<unsigned long, long> counts;
  std::minstd_rand random(1);
  for (long i = 0; i < updates; ++i) ++counts[random() % 65'536];
  std::printf("%zu\n", counts.size());
}
