#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "util/error.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"
#include "workload/harness/harness.hpp"

namespace perfgate::workload {
namespace {

bool is_go_help(const std::string& help) {
  return help.find("-test.bench") != std::string::npos;
}

// Sub-benchmarks show only when their parent runs.
Listing list_go(const Ask& ask, const Command& command) {
  static const RE2 function(R"(Benchmark[\pL\pN_]*)");
  Listing listing{.can_fix_iterations = true};
  RE2::PartialMatch(command.text(), R"(benchtime[= ]([\d.]+)s)", &listing.authors_seconds);
  for (const std::string& line : split(output_of(ask({"-test.list=^Benchmark"})), '\n')) {
    if (RE2::FullMatch(line, function)) listing.names.push_back(line);
  }
  return listing;
}

// Go matches each level of a name by its own expression. Only -test.v shows a skip.
Arguments go_arguments(const Request& request, const Listing& /*listing*/,
                       const Command& /*command*/) {
  std::vector<std::string> patterns;
  for (const CaseName& each : request.cases) {
    std::vector<std::string> levels = split(each.name, '/');
    for (std::string& level : levels) level = exactly({level});
    patterns.push_back(join(levels, "/"));
  }
  const Length& length = request.length;
  const bool counts = length.iterations > 0 && request.cases.size() == 1;
  const std::string time = counts || length.seconds == 0
                               ? fmt::format("{}x", counts ? length.iterations : 1)
                               : fmt::format("{:f}s", length.seconds);
  return {"-test.run=^$",
          "-test.bench=" + (request.runs_all ? "." : join(patterns, "|")),
          "-test.benchtime=" + time,
          "-test.count=1",
          "-test.benchmem",
          "-test.v"};
}

// One binary is one package. GOMAXPROCS moves to the context, where only -test.cpu makes it show.
CaseName case_of_go(Identity& result, const formats::Results& all,
                    const std::set<std::string>& /*listed*/) {
  static const ByteRegex suffixed(R"((.*)-(\d+))");
  std::string name;
  std::string processors;
  const bool looks_suffixed = RE2::FullMatch(result.name, suffixed, &name, &processors);
  if (!looks_suffixed || (all.started.contains(result.name) &&
                          !(all.started.contains(name) && result.name == name + all.name_suffix))) {
    name = result.name;
    processors = "1";
  }
  result = {name, "GOMAXPROCS=" + processors};
  return {name.starts_with("Benchmark") ? name : ""};
}

}  // namespace

extern const Harness go_harness{
    .name = "go",
    .main_metric = "time",
    .sources = {R"(_test\.go$)", R"(\btesting\.B\b)", R"((.*/)?(?:[^/]*_test\.go|testdata/.*))"},
    // Long enough for the garbage collector to take its share.
    .brief_seconds = 0.05,
    .default_seconds = 1,
    .wrote_help = is_go_help,
    .list = list_go,
    .arguments = go_arguments,
    .case_of = case_of_go};

}  // namespace perfgate::workload
