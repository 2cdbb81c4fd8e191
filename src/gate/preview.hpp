#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gate/request.hpp"
#include "model/report.hpp"
#include "policy/rule.hpp"

namespace perfgate::gate {

// What `compare` would do, found without building or running anything.
struct Preview {
  struct Item {
    Subject subject;
    policy::Rule rule;
    std::string command;
  };

  std::optional<Sides<Source>> sources;
  std::string choice;
  std::vector<std::string> remarks;
  std::string policy;
  std::string build;
  std::vector<Item> items;
  std::vector<std::pair<std::string, std::string>> batch_scripts;  // By benchmark.
};

// For `list`, which needs no repository.
Preview preview_benchmarks(const Request& request);

// For --dry-run: also finds the two commits.
Preview preview_comparison(const Request& request, Progress& progress);

}  // namespace perfgate::gate
