#include <algorithm>

#include "util/error.hpp"
#include "workload/harness/harness.hpp"

// Vitest, through the plugin in templates/perfgate_vitest.mjs.
namespace perfgate::workload {
namespace {

constexpr const char* vitest_plugin = "perfgate_vitest.mjs";

bool is_vitest_help(const std::string& help) {
  return help.find("$ vitest bench") != std::string::npos;
}

// With no names, the plugin calls each benchmark once.
Arguments vitest_arguments(const std::vector<std::string>& names, const Length& length,
                           const Listing& /*listing*/, const Command& /*command*/) {
  Arguments arguments{
      "--run",      "--passWithNoTests",
      "--no-color", "--no-file-parallelism",
      "--no-cache", "--reporter=" + (fs::path(plugins_placeholder) / vitest_plugin).string(),
      "--"};
  std::ranges::copy(plugin_arguments(names, length), std::back_inserter(arguments));
  return arguments;
}

Listing list_vitest(const Ask& ask, const Command& command, const IsLeftOut& /*is_left_out*/) {
  const Answer answer = ask(vitest_arguments({}, {}, {}, command));
  // What failed is in the list, and fails again when it is run.
  if (!answer.succeeded && answer.written.empty()) {
    throw Error(
        "Vitest " + answer.failure,
        R"(install the project's packages under [build], and give a command such as "npx vitest bench")");
  }
  Listing listing{.can_fix_iterations = true};
  if (answer.written.empty()) return listing;
  const formats::Results results = results_in(answer, "vitest");
  const auto add = [&](const Identity& each) {
    if (std::ranges::count(listing.cases, each.name, &Case::name) == 0)
      listing.cases.push_back({each.name, {each.name}});
  };
  for (const Reading& reading : results.readings) add(reading.identity);
  for (Case& each : listing.cases) each.file = each.name.substr(0, each.name.find(" > "));
  for (const formats::Absence& absence : results.absences) {
    add(absence.identity);
    if (absence.kind == formats::Absence::Kind::failed)
      listing.broken.push_back(absence.identity.name);
  }
  return listing;
}

}  // namespace

extern const Harness vitest_harness{
    .name = "vitest",
    .main_metric = "time",
    .sources = {R"(\.[cm]?[jt]sx?$)", R"((?s)["']vitest["'].*\bbench\b|\bbench\b.*["']vitest["'])"},
    .sample_seconds = 0.064,
    .wrote_help = is_vitest_help,
    .list = list_vitest,
    .arguments = vitest_arguments,
    .claim = claim_by_name,
    .plugin = Plugin{vitest_plugin},
    .takes_turns = true};

}  // namespace perfgate::workload
