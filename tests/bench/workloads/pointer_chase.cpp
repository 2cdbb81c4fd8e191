// Follows a random cycle through memory. Arguments: KiB to allocate, KiB to use, and steps.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

struct alignas(64) Line {
  std::uint32_t next = 0;
};

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const auto argument = [&](int i) { return std::strtoul(argv[i], nullptr, 10); };
  constexpr unsigned lines_per_kibibyte = 1024 / sizeof(Line);
  std::vector<Line> lines(argument(1) * lines_per_kibibyte);
  const auto used = static_cast<std::uint32_t>(argument(2) * lines_per_kibibyte);

  std::minstd_rand random(1);
  for (std::uint32_t i = 1; i < used; ++i) {
    Line& before = lines[random() % i];
    lines[i].next = before.next;
    before.next = i;
  }
  std::uint32_t at = 0;
  for (auto steps = argument(3); steps > 0; --steps) at = lines[at].next;
  std::printf("%u\n", at);
}
