#pragma once

#include "app/init/starter.hpp"
#include "git/snapshot.hpp"
#include "workspace/isolation.hpp"

namespace perfgate::app {

// What a part's build made, by paths from its folder.
struct Products {
  std::vector<fs::path> programs;
  std::vector<fs::path> libraries;
  std::vector<fs::path> jmh_jars;  // They hold benchmarks, and JMH itself.
};

Products find_products(const Starter::Part& part, const workspace::Site& site,
                       const git::Snapshot& sources);

// Only a program that is named as a benchmark, or is the only one, is run without being asked for.
std::vector<fs::path> worth_running(std::vector<fs::path> programs);

// The Maven modules whose compiled classes hold JMH's benchmarks, from `top`.
std::vector<fs::path> modules_with_jmh_classes(const fs::path& top);

}  // namespace perfgate::app
