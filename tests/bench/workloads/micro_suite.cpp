// Fifty Google benchmarks of five kinds. The one that the file `planted` names does 10% more work.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

using Keys = std::vector<std::uint32_t>;

void sort_keys(const Keys& keys) {
  Keys copy = keys;
  std::sort(copy.begin(), copy.end());
  benchmark::DoNotOptimize(copy.data());
}

void hash_keys(const Keys& keys) {
  std::uint64_t hash = 1;
  for (const auto key : keys) hash = (hash ^ key) * 1099511628211U;
  benchmark::DoNotOptimize(hash);
}

void fill_map(const Keys& keys) {
  std::unordered_map<std::uint32_t, int> counts;
  for (const auto key : keys) ++counts[key];
  benchmark::DoNotOptimize(counts);
}

void format_keys(const Keys& keys) {
  std::string text;
  for (const auto key : keys) text += std::to_string(key);
  benchmark::DoNotOptimize(text.data());
}

void sum_keys(const Keys& keys) {
  auto sum = std::accumulate(keys.begin(), keys.end(), std::uint64_t{0});
  benchmark::DoNotOptimize(sum);
}

void repeat(benchmark::State& state, void (*work)(const Keys&), std::size_t size, int times) {
  Keys keys(size);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));
  for ([[maybe_unused]] auto iteration : state) {
    for (int i = 0; i < times; ++i) work(keys);
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::string planted;
  std::ifstream("planted") >> planted;
  const std::map<std::string, void (*)(const Keys&)> kinds{{"sort", sort_keys},
                                                           {"hash", hash_keys},
                                                           {"map", fill_map},
                                                           {"format", format_keys},
                                                           {"sum", sum_keys}};
  for (const auto& [kind, work] : kinds) {
    for (std::size_t size = 100; size <= 1000; size += 100) {
      const std::string name = kind + "/" + std::to_string(size);
      benchmark::RegisterBenchmark(name.c_str(), repeat, work, size, name == planted ? 11 : 10);
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
