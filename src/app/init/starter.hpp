#pragma once

#include <string>
#include <vector>

#include "util/command.hpp"
#include "util/files.hpp"

// The first perfgate.toml of a project.
namespace perfgate::app {

struct Starter {
  struct Benchmark {
    std::string name;
    Command command;
    std::string harness;
    fs::path cwd;
    Environment env;
    fs::path size;
  };

  std::string kind;  // "CMake".
  std::string build;
  // Where the build leaves programs and libraries, as globs. Only a trial build can tell which.
  std::vector<std::string> products;
  std::vector<Benchmark> benchmarks;
};

// From the files in `folder`. Throws Error if it is no kind of project that perfgate knows.
Starter recognise_project(const fs::path& folder);

std::string to_toml(const Starter& starter);

}  // namespace perfgate::app
