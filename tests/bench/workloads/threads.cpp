// Shares integer work among threads. Arguments: steps, threads, the percentage of the work that is
// done under one lock, and milliseconds to sleep at the end.

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

namespace {

void spin(volatile std::uint64_t& result, long steps) {
  std::uint64_t state = result;
  for (long i = 0; i < steps; ++i) state = (state ^ (state >> 29)) * 0x9e3779b97f4a7c15U + 1;
  result = state;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const auto argument = [&](int i) { return std::strtol(argv[i], nullptr, 10); };
  constexpr long chunks = 100;
  const long threads = argument(2);
  const long chunk = argument(1) / threads / chunks;
  const long locked = chunk * argument(3) / 100;

  std::mutex lock;
  const auto work = [&] {
    volatile std::uint64_t result = 1;
    for (long i = 0; i < chunks; ++i) {
      spin(result, chunk - locked);
      const std::lock_guard<std::mutex> guard(lock);
      spin(result, locked);
    }
  };
  std::vector<std::thread> helpers;
  for (long i = 1; i < threads; ++i) helpers.emplace_back(work);
  work();
  for (std::thread& helper : helpers) helper.join();
  std::this_thread::sleep_for(std::chrono::milliseconds(argument(4)));
}
