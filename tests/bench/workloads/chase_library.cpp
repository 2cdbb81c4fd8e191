// For turns.py: work that a Python benchmark calls, without the interpreter's lock.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace {

struct alignas(64) Line {
  std::uint32_t next;
};

std::vector<Line> ring;
std::uint32_t place = 0;

}  // namespace

// One cycle through that much memory, in a random order.
extern "C" void make_ring(int kibibytes) {
  std::vector<std::uint32_t> order(static_cast<std::size_t>(kibibytes) * 1024 / sizeof(Line));
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  ring.resize(order.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    ring[order[i]].next = order[(i + 1) % order.size()];
}

extern "C" void chase(int steps) {
  for (int i = 0; i < steps; ++i) place = ring[place].next;
}

extern "C" std::uint32_t spin(int steps) {
  std::uint32_t state = 1;
  for (int i = 0; i < steps; ++i) state = (state ^ (state >> 7U)) * 2654435761U;
  return state;
}
