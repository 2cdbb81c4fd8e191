#pragma once

#include <CLI/CLI.hpp>

#include "cli/options.hpp"

namespace perfgate::cli {

struct Verb {
  const char* name;
  const char* help;
  // Adds its arguments to the parser.
  Runner (*declare)(CLI::App& parser, Options& options);
  std::vector<std::string> inputs;  // Its positional arguments that name files.
  Purpose purpose = Purpose::other;
};

// The table of commands.
const std::vector<Verb>& verbs();

}  // namespace perfgate::cli
