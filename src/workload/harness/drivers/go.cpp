#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"
#include "workload/harness/case_names.hpp"

namespace perfgate::workload {
namespace {

bool is_go_help(const std::string& help) {
  return help.find("-test.bench") != std::string::npos;
}

// Sub-benchmarks show only when their parent runs.
Listing list_go(const Ask& ask, const Command& command) {
  static const RE2 function(R"(Benchmark[\pL\pN_]*)");
  Listing listing{.mark = {1, R"(^Benchmark\S*\n$|^ *\d+\t.*/op)"}, .can_fix_iterations = true};
  RE2::PartialMatch(command.text(), R"(benchtime[= ]([\d.]+)s)", &listing.authors_seconds);
  const auto functions_in = [](const std::string& output) {
    std::vector<std::string> lines = split(output, '\n');
    std::erase_if(lines, [](const std::string& line) { return !RE2::FullMatch(line, function); });
    return lines;
  };
  const std::string list = "-test.list=^Benchmark";
  listing.names = functions_in(output_of(ask({list})));
  // From Go 1.20 on. It would replace the user's own.
  listing.can_skip = !command.mentions("-test.skip") &&
                     functions_in(ask({list, "-test.skip=^$"}).output) == listing.names;
  return listing;
}

// Go matches each level of a name by its own expression. Only -test.v shows a skip.
Arguments go_arguments(const Request& request, const Listing& listing, const Command& /*command*/) {
  // Of several patterns it takes the first that fits, even in part, so a prefix must come first.
  const std::vector<std::string> asked = request.names();
  const std::set<std::string> names(asked.begin(), asked.end());
  std::vector<std::string> patterns;
  std::vector<std::string> skipped;
  for (const std::string& name : names) {
    const std::vector<std::string> levels = split(name, '/');
    patterns.push_back(
        join(transformed(levels, [](const std::string& each) { return exactly({each}); }), "/"));
    // The pattern of "route:/a" would also run "route:/a/b".
    const auto below = names.lower_bound(name + "/");
    if (levels.size() > 1 && (below == names.end() || !is_within(*below, name)))
      skipped.push_back(patterns.back() + "/.*");
  }
  const Length& length = request.length;
  const bool counts = length.iterations > 0;
  const std::string time = counts || length.seconds == 0
                               ? fmt::format("{}x", counts ? length.iterations : 1)
                               : fmt::format("{:f}s", length.of_a_round());
  Arguments arguments{"-test.run=^$",
                      "-test.bench=" + (request.runs_all ? "." : join(patterns, "|")),
                      "-test.benchtime=" + time,
                      fmt::format("-test.count={}", length.rounds),
                      "-test.benchmem",
                      "-test.v"};
  if (listing.can_skip && !request.runs_all && !skipped.empty())
    arguments.push_back("-test.skip=" + join(skipped, "|"));
  return arguments;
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

// Go collects before each round, so a round must allocate enough for the collector to run again. It
// does at each 4 MiB of a small heap. Where that takes long, its share of the time is slight.
double least_round_of_go(const formats::Results& results) {
  constexpr double two_collections = 8.0 * mebibyte;
  constexpr double longest = 0.016;
  const auto bytes = std::ranges::find(results.readings, "B/op",
                                       [](const Reading& each) { return each.metric.name; });
  if (bytes == results.readings.end() || bytes->values.front() <= 0) return 0;
  const double seconds =
      two_collections / bytes->values.front() * results.readings.front().values.front();
  return seconds <= longest ? seconds : 0;
}

// After each of those collections Go would hand pages back, which the next round must fault in. The
// user's own settings come later, and so prevail.
void keep_freed_pages(os::Launch& launch, const Request& /*request*/, Runner& /*head*/) {
  if (launch.turns) launch.environment["GODEBUG"].insert(0, "madvdontneed=0,");
}

}  // namespace

extern const Harness go_harness{
    .name = "go",
    .main_metric = "time",
    .sources = {R"(_test\.go$)", R"(\btesting\.B\b)", R"((.*/)?(?:[^/]*_test\.go|testdata/.*))"},
    .brief_seconds = 0.05,
    .screen_seconds = 0.005,
    .default_seconds = 1,
    .most_rounds = 5,
    .takes_counts = true,
    .wrote_help = is_go_help,
    .list = list_go,
    .arguments = go_arguments,
    .case_of = case_of_go,
    .least_round = least_round_of_go,
    .equip = keep_freed_pages};

}  // namespace perfgate::workload
