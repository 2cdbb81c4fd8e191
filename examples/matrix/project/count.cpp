// Counts multiples of 3. Usage: count THREADS SIZE
#include <array>
#include <atomic>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

volatile int counters_in_use = 8;

struct alignas(128) Counter {
  std::atomic<long> value{0};
};

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const int threads = std::stoi(arguments[1]);
  const long size = std::string(arguments[2]) == "small" ? 3'000'000 : 20'000'000;
  std::array<Counter, 8> counters;
  std::vector<std::thread> workers;
  workers.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    Counter& counter = counters.at(thread % counters_in_use);
    workers.emplace_back([&counter, thread, threads, size] {
      for (long number = thread; number < size; number += threads) {
        if (number % 3 == 0) ++counter.value;
      }
    });
  }
  long total = 0;
  for (std::thread& worker : workers) worker.join();
  for (const Counter& counter : counters) total += counter.value;
  std::printf("%ld\n", total);
}
