#pragma once

#include <cstdint>

#include "app/session.hpp"

namespace perfgate::cli {

// Runs a command, with the request that its arguments filled in.
using Runner = std::function<app::Answer(app::Session&)>;

enum class Purpose {
  other,
  gate,    // Its verdict is for a CI job.
  replay,  // Its report is of an earlier run.
};

// What every command's arguments say, beside its request.
struct Options {
  Runner run;
  Purpose purpose = Purpose::other;
  report::Destinations destinations;
  std::size_t markdown_bytes = SIZE_MAX;
  std::vector<fs::path> inputs;  // No report may overwrite them.
  fs::path history;              // One of them.
  bool dry_run = false;
  bool tells_job = false;  // Though it is no gate.
  bool quiet = false;
  bool verbose = false;
};

// Returns text to print instead of running, for --help and --version. Throws Error on bad usage,
// and has by then filled in any destinations and inputs that it saw.
std::optional<std::string> parse_options(std::vector<std::string> arguments, Options& options);

}  // namespace perfgate::cli
