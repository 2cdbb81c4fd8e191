// Spends its time in eight unlike functions. Each argument is the number of rounds for one of them.
// With no arguments it prints the seconds that a round of each takes.
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

namespace mixed {

volatile std::uint64_t sink = 1;
std::vector<std::uint32_t> table(std::size_t{1} << 19, 1);

[[gnu::noinline]] void checksum() {
  std::uint64_t sum = sink;
  for (int i = 0; i < 20'000; ++i) sum = (sum >> 1) ^ ((sum & 1) * 0xedb88320) ^ i;
  sink = sum;
}

[[gnu::noinline]] void divide() {
  std::uint64_t value = sink | 1;
  for (std::uint64_t i = 3; i < 5'000; ++i) value = value / i + ~value;
  sink = value;
}

[[gnu::noinline]] void scatter() {
  std::uint32_t* const cells = table.data();
  std::uint64_t at = sink;
  for (int i = 0; i < 3'000; ++i) {
    at = at * 6364136223846793005U + cells[at >> 45];
    cells[at >> 45] += 2;
  }
  sink = at;
}

[[gnu::noinline]] void roots() {
  double sum = 2;
  for (int i = 0; i < 3'000; ++i) sum = std::sqrt(sum + static_cast<double>(sink % 7));
  sink = sink + static_cast<std::uint64_t>(sum);
}

[[gnu::noinline]] std::uint64_t recurse(std::uint64_t depth) {
  return depth < 2 ? sink : recurse(depth - 1) + 3 * recurse(depth - 2);
}

[[gnu::noinline]] void branches() {
  std::uint64_t state = sink;
  for (int i = 0; i < 4'000; ++i) {
    state = state * 2862933555777941757U + 3037000493U;
    if ((state >> 63) != 0) sink = state;
  }
}

template <class Number>
[[gnu::noinline]] void polynomial() {
  Number value = 0;
  for (int i = 0; i < 8'000; ++i) value = value / 2 + static_cast<Number>(i);
  sink = sink + static_cast<std::uint64_t>(value);
}

struct Shape {
  virtual ~Shape() = default;
  [[gnu::noinline]] virtual void walk() const {
    const std::uint32_t* const cells = table.data();
    std::uint64_t sum = 0;
    for (std::size_t i = sink % 64; i < (std::size_t{1} << 19); i += 64) sum += cells[i];
    sink = sink + sum;
  }
};

}  // namespace mixed

int main(int count, char** arguments) {
  using namespace mixed;
  const std::array<void (*)(), 8> work{checksum,
                                       divide,
                                       scatter,
                                       roots,
                                       [] { sink = recurse(19); },
                                       branches,
                                       polynomial<double>,
                                       [] { Shape().walk(); }};
  for (int i = 0; i < static_cast<int>(work.size()); ++i) {
    const int rounds = i + 1 < count ? std::stoi(arguments[i + 1]) : 500;
    const std::clock_t start = std::clock();
    for (int round = 0; round < rounds; ++round) work.at(i)();
    if (count == 1)
      std::printf("%g\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / rounds);
  }
}
