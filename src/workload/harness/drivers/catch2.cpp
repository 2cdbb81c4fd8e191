#include <fmt/format.h>
#include <re2/re2.h>

#include <pugixml.hpp>
#include <set>

#include "formats/formats.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "workload/harness/harness.hpp"

// Catch2 can pick a test case but not one benchmark in it, and always sets the iterations itself.
namespace perfgate::workload {
namespace {

constexpr int samples_in_a_launch = 50;

bool is_catch2_help(const std::string& help) {
  return help.find("--list-tests") != std::string::npos && help.find("Catch") != std::string::npos;
}

std::string test_spec(const std::string& name) {
  std::string spec;
  for (const char letter : name) {
    const bool special = std::string_view("\\,[]\"~*").find(letter) != std::string_view::npos;
    if (special || (spec.empty() && letter == '-')) spec += '\\';
    spec += letter;
  }
  return spec;
}

// Catch2 refuses an option twice, so the user's own wins.
Arguments with_options(Arguments arguments, const Command& command, const std::string& samples) {
  const std::vector<std::pair<std::string, std::string>> options{{"--benchmark-samples", samples},
                                                                 {"--benchmark-resamples", "10"},
                                                                 {"--benchmark-warmup-time", "5"}};
  arguments.insert(arguments.end(), {"--reporter", "xml"});
  for (const auto& [option, value] : options) {
    if (!command.mentions(option)) arguments.insert(arguments.end(), {option, value});
  }
  return arguments;
}

std::string spec_of_all(const std::vector<std::string>& names) {
  std::vector<std::string> specs(names.size());
  std::ranges::transform(names, specs.begin(), test_spec);
  return join(specs, ",");
}

Arguments catch2_arguments(const std::vector<std::string>& names, const Length& /*length*/,
                           const Listing& listing, const Command& command) {
  Arguments arguments = listing.always;
  arguments.insert(arguments.end(), {spec_of_all(names), "--out", std::string(output_placeholder)});
  return with_options(arguments, command, std::to_string(samples_in_a_launch));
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

bool is_in_case(const Identity& result, const std::string& name) {
  const std::string& place = result.context;
  return place == name || place.starts_with(name + "/") || place.starts_with(name + " #");
}

// Only a run shows whether a test case has any.
std::vector<std::string> benchmarks_in(const std::string& name, const Ask& ask,
                                       const Command& command, Listing& listing) {
  const Answer answer = ask(with_options({test_spec(name)}, command, "2"));
  if (!answer.succeeded) listing.broken.push_back(name);
  const std::string& report = answer.output;
  if (report.find("<BenchmarkResults") == std::string::npos) return {};
  std::vector<std::string> names;
  try {
    for (const Reading& reading : formats::read("catch2", {report, "its output"}).readings) {
      if (is_in_case(reading.identity, name)) names.push_back(reading.identity.name);
    }
  } catch (const Error&) {
    // Running it for real will show what is wrong.
  }
  return names.empty() ? std::vector{name} : names;
}

// Those that have benchmarks, from one launch of them all. Empty if anything in it failed.
std::optional<std::vector<Case>> cases_run_together(const std::vector<std::string>& names,
                                                    const Ask& ask, const Command& command) {
  const Answer answer = ask(with_options({spec_of_all(names), "--durations", "yes"}, command, "2"));
  pugi::xml_document document;
  if (!answer.succeeded || !document.load_string(answer.output.c_str())) return std::nullopt;
  std::vector<Case> cases;
  if (!document.select_node("//BenchmarkResults")) return cases;
  formats::Results results;
  try {
    results = formats::read("catch2", {answer.output, "its output"});
  } catch (const Error&) {
    return std::nullopt;
  }
  // A name such as "a/b" cannot be told from a section of "a".
  const auto is_ambiguous = [&](const Reading& reading) {
    return std::ranges::count_if(names, [&](const std::string& name) {
             return is_in_case(reading.identity, name);
           }) != 1;
  };
  if (!results.absences.empty() || std::ranges::any_of(results.readings, is_ambiguous))
    return std::nullopt;

  for (const pugi::xpath_node found : document.select_nodes("//TestCase[.//BenchmarkResults]")) {
    Case own{found.node().attribute("name").value()};
    // The first one's time holds the calibration of the clock.
    double seconds =
        cases.empty()
            ? 0
            : found.node().child("OverallResult").attribute("durationInSeconds").as_double();
    for (const Reading& reading : results.readings) {
      if (!is_in_case(reading.identity, own.name)) continue;
      own.benchmarks.push_back(reading.identity.name);
      seconds += samples_in_a_launch * reading.values.front();
    }
    if (own.benchmarks.empty()) return std::nullopt;
    own.seconds = seconds;
    cases.push_back(std::move(own));
  }
  // Version 3 runs them in a random order.
  std::ranges::sort(cases, {},
                    [&](const Case& each) { return std::ranges::find(names, each.name); });
  return cases;
}

void add_cases(const std::vector<std::string>& names, const Ask& ask, const Command& command,
               Listing& listing) {
  if (const auto cases =
          names.size() > 1 ? cases_run_together(names, ask, command) : std::nullopt) {
    listing.cases.insert(listing.cases.end(), cases->begin(), cases->end());
    return;
  }
  for (const std::string& name : names) {
    if (auto benchmarks = benchmarks_in(name, ask, command, listing); !benchmarks.empty())
      listing.cases.push_back({name, std::move(benchmarks)});
  }
}

Listing list_catch2(const Ask& ask, const Command& command, const IsLeftOut& is_left_out) {
  static const RE2 own_output(R"((^|\s)(-r|-o|--reporter|--out)\b)");
  if (RE2::PartialMatch(command.text(), own_output)) {
    throw Error("its command chooses the reporter or the output file",
                "leave those options out, as perfgate sets them");
  }
  const bool version_2 =
      output_of(ask({"--help"})).find("--list-test-names-only") != std::string::npos;
  // Other hidden tests may be hidden because they do harm.
  std::set<std::string> seen;
  Listing listing;
  // Otherwise version 3 fails when a test case skips any part of itself.
  if (!version_2) listing.always = {"--allow-running-no-tests"};
  // The command, or a script that it runs, may give the seed already.
  if (!version_2 && ask({"--list-tags", "--rng-seed", "1"}).succeeded)
    listing.seed_option = "--rng-seed";
  std::vector<std::string> names;
  for (const char* const spec :
       {"", "[!benchmark]", "[benchmark]", "[bench]", "[performance]", "[perf]", "*bench*"}) {
    for (const std::string& name : test_names(ask, version_2, spec)) {
      if (seen.insert(name).second && !is_left_out(name)) names.push_back(name);
    }
  }
  // That keeps a command line short, and limits what one failure sends back to running alone.
  constexpr std::size_t most_at_once = 64;
  for (std::span rest(names); !rest.empty();) {
    const auto some = rest.first(std::min(most_at_once, rest.size()));
    add_cases({some.begin(), some.end()}, ask, command, listing);
    rest = rest.subspan(some.size());
  }
  if (const std::size_t all = test_names(ask, version_2, "*").size(); all > seen.size()) {
    listing.notes.push_back(fmt::format("{} with no tag such as [!benchmark] did not run.",
                                        count_of(all - seen.size(), "hidden test case")));
  }
  return listing;
}

bool claim_catch2(Identity& result, const std::string& name, const std::string& head_name) {
  if (!is_in_case(result, name)) return false;
  result.context.replace(0, name.size(), head_name);
  return true;
}

}  // namespace

extern const Harness catch2_harness{
    .name = "catch2",
    .main_metric = "time",
    .sources = {config::c_family_file, R"(\bBENCHMARK(_ADVANCED)?\s*\()"},
    .wrote_help = is_catch2_help,
    .list = list_catch2,
    .arguments = catch2_arguments,
    .claim = claim_catch2};

}  // namespace perfgate::workload
