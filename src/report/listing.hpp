#pragma once

#include "model/report.hpp"
#include "policy/rule.hpp"

namespace perfgate::report {

// What `compare` would do, found without building or running anything.
struct Listing {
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

std::string to_terminal(const Listing& listing);

}  // namespace perfgate::report
