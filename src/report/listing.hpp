#pragma once

#include "config/plan.hpp"
#include "model/report.hpp"
#include "policy/rule.hpp"
#include "util/files.hpp"

namespace perfgate::report {

// What `compare` would do, found without building or running anything.
struct Listing {
  struct Item {
    Subject subject;
    policy::Rule rule;
  };
  struct Benchmark {
    const config::Benchmark& planned;
    std::vector<Item> items;
  };

  std::optional<Sides<Source>> sources;
  std::string choice;
  std::vector<std::string> remarks;
  std::string policy;
  std::string build;
  fs::path config;
  std::vector<Benchmark> benchmarks;
  std::vector<std::pair<std::string, std::string>> batch_scripts;  // By benchmark.
};

std::string to_terminal(const Listing& listing);
std::string to_json(const Listing& listing);

}  // namespace perfgate::report
