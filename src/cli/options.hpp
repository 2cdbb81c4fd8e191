#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gate/request.hpp"

namespace perfgate::cli {

enum class Verb { compare, judge, list, noise, report };

// Where reports go: a file, "-" for standard output, or empty for nowhere.
struct Destinations {
  std::string json;
  std::string junit;
};

struct Options {
  Verb verb = Verb::compare;
  gate::Request request;
  std::string saved_report;
  Destinations destinations;
  bool dry_run = false;
  bool quiet = false;
  bool verbose = false;
};

// Returns text to print instead of running, for --help and --version. Throws Error on bad usage,
// and has by then filled in any destinations that it saw.
std::optional<std::string> parse_options(std::vector<std::string> arguments, Options& options);

}  // namespace perfgate::cli
