// The work of fifty small benchmarks, of five kinds. The file `planted` may hold the name of one,
// and how many percent more it does, up to 10.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace micro {

using Keys = std::vector<std::uint32_t>;

template <class Value>
void keep(const Value& value) {
  asm volatile("" : : "r,m"(value) : "memory");
}

inline void sort_keys(const Keys& keys) {
  Keys copy = keys;
  std::sort(copy.begin(), copy.end());
  keep(copy.data());
}

inline void hash_keys(const Keys& keys) {
  std::uint64_t hash = 1;
  for (const auto key : keys) hash = (hash ^ key) * 1099511628211U;
  keep(hash);
}

inline void fill_map(const Keys& keys) {
  std::unordered_map<std::uint32_t, int> counts;
  for (const auto key : keys) ++counts[key];
  keep(&counts);
}

inline void format_keys(const Keys& keys) {
  std::string text;
  for (const auto key : keys) text += std::to_string(key);
  keep(text.data());
}

inline void sum_keys(const Keys& keys) {
  keep(std::accumulate(keys.begin(), keys.end(), std::uint64_t{0}));
}

struct Case {
  std::string name;
  void (*work)(const Keys&);
  std::size_t size;
  std::size_t percent_more;
};

// One iteration of a case: its work ten times, and once more on a part of its keys.
class Iteration {
 public:
  explicit Iteration(const Case& given) : work_(given.work), keys_(given.size) {
    std::generate(keys_.begin(), keys_.end(), std::mt19937(1));
    more_ = keys_;
    more_.resize(given.size * given.percent_more / 10);
  }

  void operator()() const {
    for (int i = 0; i < 10; ++i) work_(keys_);
    if (!more_.empty()) work_(more_);
  }

 private:
  void (*work_)(const Keys&);
  Keys keys_;
  Keys more_;
};

// $MICRO_COPIES makes a suite of that many times the size.
inline std::vector<Case> cases() {
  std::string planted;
  std::size_t percent = 0;
  std::ifstream("planted") >> planted >> percent;
  const std::map<std::string, void (*)(const Keys&)> kinds{{"sort", sort_keys},
                                                           {"hash", hash_keys},
                                                           {"map", fill_map},
                                                           {"format", format_keys},
                                                           {"sum", sum_keys}};
  std::vector<Case> all;
  for (const auto& [kind, work] : kinds) {
    for (std::size_t size = 100; size <= 1000; size += 100) {
      const std::string name = kind + "/" + std::to_string(size);
      all.push_back({name, work, size, name == planted ? percent : 0});
    }
  }
  const char* const copies = std::getenv("MICRO_COPIES");
  const std::size_t originals = all.size();
  for (std::size_t i = originals; i < originals * std::stoul(copies ? copies : "1"); ++i) {
    const Case& model = all[i % originals];
    all.push_back({"copy/" + std::to_string(i), model.work, model.size, 0});
  }
  return all;
}

}  // namespace micro
