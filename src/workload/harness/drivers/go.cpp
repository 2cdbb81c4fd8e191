#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "formats/formats.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "workload/harness/harness.hpp"

namespace perfgate::workload {
namespace {

bool is_go_help(const std::string& help) {
  return help.find("-test.bench") != std::string::npos;
}

// Go matches each level of a name by its own expression, so several names are run by their first
// levels. Only -test.v shows a skip.
Arguments run_only(const std::vector<std::string>& names, const std::string& time) {
  std::vector<std::string> levels = split(names.front(), '/');
  for (std::string& level : levels) level = exactly({level});
  if (names.size() > 1) {
    std::vector<std::string> parents;
    parents.reserve(names.size());
    for (const std::string& name : names) parents.push_back(name.substr(0, name.find('/')));
    levels = {"(" + exactly(parents) + ")"};
  }
  return {"-test.run=^$",
          "-test.bench=" + join(levels, "/"),
          "-test.benchtime=" + time,
          "-test.count=1",
          "-test.benchmem",
          "-test.v"};
}

// Sub-benchmarks show only when their parent runs. On one CPU, names have no suffix.
std::vector<std::string> leaves_of(const std::string& parent, const Ask& ask, Listing& listing) {
  Arguments arguments = run_only({parent}, "1x");
  arguments.emplace_back("-test.cpu=1");
  const Answer answer = ask(arguments);
  if (!answer.succeeded) listing.broken.push_back(parent);
  std::vector<std::string> names;
  try {
    const auto results = formats::read("go", {answer.output + answer.errors, "its output"});
    for (const Reading& reading : results.readings) names.push_back(reading.identity.name);
    for (const formats::Absence& absence : results.absences) {
      if (absence.identity.name.starts_with(parent)) names.push_back(absence.identity.name);
    }
    if (answer.succeeded || (!results.absences.empty() && !names.empty())) return names;
  } catch (const Error&) {
    // Running the parent by itself will show what is wrong.
  }
  names.push_back(parent);
  return names;
}

Listing list_go(const Ask& ask, const Command& /*command*/, const IsLeftOut& is_left_out) {
  static const RE2 function(R"(Benchmark[\pL\pN_]*)");
  Listing listing{.can_fix_iterations = true};
  std::set<std::string> seen;
  for (const std::string& line : split(output_of(ask({"-test.list=^Benchmark"})), '\n')) {
    if (!RE2::FullMatch(line, function) || is_left_out(line)) continue;
    for (const std::string& name : leaves_of(line, ask, listing)) {
      if (seen.insert(name).second) listing.cases.push_back({name, {name}});
    }
  }
  return listing;
}

Arguments go_arguments(const std::vector<std::string>& names, const Length& length,
                       const Listing& /*listing*/, const Command& /*command*/) {
  return run_only(names, length.iterations > 0 ? fmt::format("{}x", length.iterations)
                                               : fmt::format("{:f}s", length.seconds));
}

// One binary is one package. GOMAXPROCS moves to the context, where only -test.cpu makes it show.
bool claim_go(Identity& result, const std::string& name, const std::string& head_name) {
  static const RE2 suffix(R"((?:-(\d+))?)");
  std::string processors;
  if (!result.name.starts_with(name) ||
      !RE2::FullMatch(result.name.substr(name.size()), suffix, &processors))
    return false;
  result = {head_name, "GOMAXPROCS=" + (processors.empty() ? "1" : processors)};
  return true;
}

}  // namespace

extern const Harness go_harness{
    .name = "go",
    .main_metric = "time",
    .sources = {R"(_test\.go$)", R"(\btesting\.B\b)", R"((.*/)?(?:[^/]*_test\.go|testdata/.*))"},
    // Long enough for the garbage collector to take its share.
    .sample_seconds = 0.05,
    .wrote_help = is_go_help,
    .list = list_go,
    .arguments = go_arguments,
    .claim = claim_go};

}  // namespace perfgate::workload
