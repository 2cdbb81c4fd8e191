#pragma once

#include <CLI/CLI.hpp>

#include "cli/options.hpp"

namespace perfgate::cli {

struct Verb {
  const char* name;
  const char* help;
  // Adds its arguments to the parser.
  std::function<Runner(CLI::App& parser, Options& options)> declare;
  Purpose purpose = Purpose::other;
};

// The table of commands.
const std::vector<Verb>& verbs();

// With every verb. Parsing fills in `options`.
std::unique_ptr<CLI::App> make_parser(Options& options);

}  // namespace perfgate::cli
