#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Each plants a loss of several times, so a few runs and a wide threshold are enough.
void check_example(const std::string& name, const std::string& tool, const std::string& slower,
                   const std::string& metric) {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh(tool).status != 0) return skip("it needs: " + tool);
  box.write(box.outside() / "brief.toml",
            "[policy]\nruns = 2\nmethod = 'threshold'\nthreshold = '50%'\nlayout = 'as-built'\n");
  const Ran ran = box.try_sh(shell_quote(PERFGATE_SOURCE_DIR "/examples/" + name + "/run") +
                             " --policy $OUT/brief.toml --json $OUT/report.json");
  INFO(ran.text());
  CHECK(ran.status == 0);
  CHECK(box.sh("jq -r --arg b " + shell_quote(slower) + " --arg m " + metric +
               " '.warnings[], (.results[] | select(.benchmark == $b and .metric == $m) | "
               ".verdict)' $OUT/report.json") == "regressed");
}

}  // namespace

TEST_CASE("the Go example fails on its planted regression") {
  check_example("go", "go version", "go/words/BenchmarkCount", "time");
}

TEST_CASE("the Python example fails on its planted regression") {
  check_example("python", "python3 -c 'import pytest_benchmark'",
                "py/benchmarks/test_tally.py::test_has_repeats", "time");
}

TEST_CASE("the service example fails on its planted regression") {
  check_example("service", "command -v wrk", "api", "service_cpu_time");
}

}  // namespace perfgate::testing
