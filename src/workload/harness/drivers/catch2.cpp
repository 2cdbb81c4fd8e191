#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "util/error.hpp"
#include "util/text.hpp"
#include "workload/harness/harness.hpp"

// Catch2 can pick a test case but not one benchmark in it, and always sets the iterations itself.
namespace perfgate::workload {
namespace {

constexpr int samples_in_a_launch = 100;  // Its default.
constexpr int samples_in_the_screen = 20;

// Seconds. Only its warm-up goes by time.
constexpr double catch2_warm_up = 0.1;  // Its default.
constexpr double brief_seconds = 0.005;

bool is_catch2_help(const std::string& help) {
  return help.find("--list-tests") != std::string::npos && help.find("Catch") != std::string::npos;
}

std::string test_spec(const std::string& name) {
  std::string spec;
  for (const char letter : name) {
    const bool special = std::string_view("\\,[]\"~*}").find(letter) != std::string_view::npos;
    if (special || (spec.empty() && letter == '-')) spec += '\\';
    spec += letter;
  }
  return spec;
}

// The screen takes fewer, so that most of its means hold no interruption.
int samples_in(double seconds) {
  if (seconds == 0) return 2;
  return seconds < brief_seconds ? samples_in_the_screen : samples_in_a_launch;
}

// Catch2 refuses an option twice, so the user's own wins.
Arguments catch2_arguments(const Request& request, const Listing& listing, const Command& command) {
  std::vector<std::string> specs = request.names();
  std::ranges::transform(specs, specs.begin(), test_spec);
  Arguments arguments = listing.always;
  arguments.insert(arguments.end(), {join(specs, ","), "--out", std::string(output_placeholder),
                                     "--reporter", "xml"});
  const std::vector<std::pair<std::string, int>> options{
      {"--benchmark-samples", samples_in(request.length.seconds)},
      {"--benchmark-resamples", 10},
      {"--benchmark-warmup-time",
       static_cast<int>(
           std::lround(1000 * std::clamp(request.length.seconds, 0.001, catch2_warm_up)))}};
  for (const auto& [option, value] : options) {
    if (!command.mentions(option))
      arguments.insert(arguments.end(), {option, std::to_string(value)});
  }
  return arguments;
}

// Version 2 exits with the number of names, so its status says nothing.
std::vector<std::string> test_names(const Ask& ask, bool version_2, const std::string& spec) {
  Arguments arguments = version_2 ? Arguments{"--list-test-names-only"}
                                  : Arguments{"--list-tests", "--verbosity", "quiet"};
  if (!spec.empty()) arguments.push_back(spec);
  const Answer answer = ask(arguments);
  std::vector<std::string> names = split(version_2 ? answer.output : output_of(answer), '\n');
  std::erase(names, "");
  for (std::string& name : names) {
    if (name.starts_with("\"#") && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  }
  return names;
}

Listing list_catch2(const Ask& ask, const Command& command) {
  static const RE2 own_output(R"((^|\s)(-r|-o|--reporter|--out)\b)");
  if (RE2::PartialMatch(command.text(), own_output)) {
    throw Error("its command chooses the reporter or the output file",
                "leave those options out, as perfgate sets them");
  }
  const bool version_2 =
      output_of(ask({"--help"})).find("--list-test-names-only") != std::string::npos;
  // Other hidden tests may be hidden because they do harm.
  std::set<std::string> seen;
  // Its file of results is the first that it opens, and gets this just before the samples. Version
  // 3 writes each word by itself.
  Listing listing{.mark = {3, "clockResolution"}};
  // Otherwise version 3 fails when a test case skips any part of itself.
  if (!version_2) listing.always = {"--allow-running-no-tests"};
  // The command, or a script that it runs, may give the seed already.
  if (!version_2 && ask({"--list-tags", "--rng-seed", "1"}).succeeded)
    listing.seed_option = "--rng-seed";
  for (const char* const spec :
       {"", "[!benchmark]", "[benchmark]", "[bench]", "[performance]", "[perf]", "*bench*"}) {
    for (const std::string& name : test_names(ask, version_2, spec)) {
      if (seen.insert(name).second) listing.names.push_back(name);
    }
  }
  if (const std::size_t all = test_names(ask, version_2, "*").size(); all > seen.size()) {
    listing.notes.push_back(fmt::format("{} with no tag such as [!benchmark] did not run.",
                                        count_of(all - seen.size(), "hidden test case")));
  }
  return listing;
}

// A context is a test case, and then any sections, or a number.
CaseName case_of_catch2(Identity& result, const formats::Results& /*all*/,
                        const std::set<std::string>& listed) {
  for (std::string name = result.context; !name.empty();) {
    if (listed.contains(name)) return {name};
    const std::size_t end = name.find_last_of("/ ");
    name.resize(end == std::string::npos ? 0 : end);
  }
  return {result.context.substr(0, result.context.find('/'))};
}

}  // namespace

extern const Harness catch2_harness{
    .name = "catch2",
    .main_metric = "time",
    .sources = {config::c_family_file, R"(\bBENCHMARK(_ADVANCED)?\s*\()"},
    .brief_seconds = brief_seconds,
    .screen_seconds = 0.001,
    .default_seconds = catch2_warm_up,
    .fewest_iterations = samples_in_a_launch,
    .wrote_help = is_catch2_help,
    .list = list_catch2,
    .arguments = catch2_arguments,
    .case_of = case_of_catch2,
    .has_test_cases = true};

}  // namespace perfgate::workload
