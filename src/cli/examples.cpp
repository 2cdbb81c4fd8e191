#include "cli/examples.hpp"

#include <vector>

#include "util/text.hpp"

namespace perfgate::cli {
namespace {

constexpr const char* footer = R"(Examples:
  perfgate init                                  write a first perfgate.toml
  perfgate compare                               your edits; in CI, the pull request or push
  perfgate compare HEAD~1 HEAD                   two commits, by perfgate.toml
  perfgate compare main...HEAD --junit perf.xml  a branch against where it left main
  perfgate compare --build make --run ./app      your edits against HEAD, with no config
  perfgate judge base.csv head.csv               results that you have already
  perfgate explain base.folded head.folded       what moved between two profiles
  perfgate bisect v1.0 main                      the commit that brought a regression
  perfgate record v1.0..main --history perf.db   measure and store each commit
  perfgate history --history perf.db             trends, and where they stepped
  perfgate history merge a.db --history perf.db  add the runs of another file
  perfgate noise                                 which threshold this machine can hold
  perfgate list                                  the benchmarks, and the rule that each gets
  perfgate report perf.json --markdown perf.md   another output from a saved report

Exit status: 0 pass, 1 regression, 2 the gate could not do its job, 3 could not tell.)";

}  // namespace

std::string examples_for(const std::string& verb) {
  std::vector<std::string> lines = split(footer, '\n');
  std::erase_if(lines, [&](const std::string& line) {
    return !verb.empty() && line.starts_with("  perfgate ") &&
           !line.starts_with("  perfgate " + verb + " ");
  });
  return join(lines, "\n");
}

}  // namespace perfgate::cli
