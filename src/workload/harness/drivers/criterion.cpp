#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>

#include "util/text.hpp"
#include "workload/harness/harness.hpp"

namespace perfgate::workload {
namespace {

bool is_criterion_help(const std::string& help) {
  return help.find("--nresamples") != std::string::npos;
}

Listing list_criterion(const Ask& ask, const Command& /*command*/) {
  static const RE2 listed("(.+): bench(?:mark)?");
  Listing listing;
  Answer answer = ask({"--bench", "--list", "--warm-up-time=0.5"});
  listing.takes_whole_seconds = !answer.succeeded;
  listing.mark = {listing.takes_whole_seconds ? 1 : 2, ": (Warming up for|Collecting) "};
  if (listing.takes_whole_seconds) {
    answer = ask({"--bench", "--list"});
    listing.notes.emplace_back(
        "Before version 0.4, Criterion needs two seconds for each launch. A later one is quicker.");
  }
  std::string name;
  for (const std::string& line : split(output_of(answer), '\n')) {
    if (RE2::FullMatch(line, listed, &name)) listing.names.push_back(name);
  }
  return listing;
}

// Criterion cuts a long name short and numbers a repeated one, but filters by the name as it was.
std::string filter_for(const std::string& name) {
  static const RE2 shown(R"((.*?)(\.\.\.)?(?: #\d+)?)");
  std::string start;
  std::string dots;
  if (!RE2::FullMatch(name, shown, &start, &dots) || start == name) return exactly({name});
  std::string filter = exactly({name, start});
  if (!dots.empty()) filter.pop_back();
  return filter;
}

Arguments criterion_arguments(const Request& request, const Listing& listing,
                              const Command& /*command*/) {
  const double seconds = std::max(request.length.seconds, 0.001);
  const auto time = [&](double share) {
    return listing.takes_whole_seconds ? fmt::format("{:.0f}", std::ceil(share * seconds))
                                       : fmt::format("{:f}", share * seconds);
  };
  std::vector<std::string> filters = request.names();
  std::ranges::transform(filters, filters.begin(), filter_for);
  // Its own statistics are not used, so they get the least that it takes without complaint.
  return {"--bench",
          "--noplot",
          "--color=never",
          "--sample-size=10",
          "--nresamples=1001",
          "--warm-up-time=" + time(1.0 / 3),
          "--measurement-time=" + time(1),
          request.runs_all ? "." : join(filters, "|")};
}

}  // namespace

extern const Harness criterion_harness{.name = "criterion",
                                       .main_metric = "time",
                                       .sources = {R"(\.rs$)", R"(\bcriterion(::|_main!))"},
                                       .brief_seconds = 0.03,
                                       .screen_seconds = 0.003,
                                       .default_seconds = 5,
                                       .fewest_iterations = 10,
                                       .wrote_help = is_criterion_help,
                                       .list = list_criterion,
                                       .arguments = criterion_arguments,
                                       .scratch_variable = "CRITERION_HOME"};

}  // namespace perfgate::workload
