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

// Vitest has to run a test to find its benchmarks.
Listing list_vitest(const Ask& /*ask*/, const Command& /*command*/) {
  return {.has_names = false, .can_fix_iterations = true};
}

Arguments vitest_arguments(const Request& request, const Listing& /*listing*/,
                           const Command& /*command*/) {
  Arguments arguments{
      "--run",      "--passWithNoTests",
      "--no-color", "--no-file-parallelism",
      "--no-cache", "--reporter=" + (fs::path(plugins_placeholder) / vitest_plugin).string(),
      "--"};
  std::ranges::copy(plugin_arguments(request), std::back_inserter(arguments));
  return arguments;
}

}  // namespace

extern const Harness vitest_harness{
    .name = "vitest",
    .main_metric = "time",
    .sources = {R"(\.[cm]?[jt]sx?$)", R"((?s)["']vitest["'].*\bbench\b|\bbench\b.*["']vitest["'])"},
    .brief_seconds = 0.064,
    .screen_seconds = 0.012,
    .default_seconds = 0.5,
    .most_rounds = 8,
    .wrote_help = is_vitest_help,
    .list = list_vitest,
    .arguments = vitest_arguments,
    .plugin = Plugin{vitest_plugin},
    .file_separator = " > ",
    .warm_up = Harness::WarmUp::fixed};

}  // namespace perfgate::workload
