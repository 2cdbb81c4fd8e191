#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Each plants a loss of several times, so a few runs and a wide threshold are enough.
Ran check_example_in(const Sandbox& box, const std::string& name, const std::string& slower,
                     const std::string& metric) {
  box.write(box.outside() / "brief.toml",
            "[policy]\nruns = 2\nmethod = 'threshold'\nthreshold = '50%'\nlayout = 'as-built'\n");
  Ran ran = box.try_sh(shell_quote(PERFGATE_SOURCE_DIR "/examples/" + name + "/run") +
                       " --policy $OUT/brief.toml --json $OUT/report.json");
  INFO(ran.text());
  CHECK(ran.status == 0);
  CHECK(box.sh("jq -r --arg b " + shell_quote(slower) + " --arg m " + metric +
               " '.warnings[], (.results[] | select(.benchmark == $b and .metric == $m) | "
               ".verdict)' $OUT/report.json") == "regressed");
  return ran;
}

void check_example(const std::string& name, const std::string& tool, const std::string& slower,
                   const std::string& metric) {
  Sandbox box;
  box.use_callers_tools();
  box.environment["JMH_CLASSPATH"] = variable("JMH_CLASSPATH");
  if (box.try_sh(tool).status != 0) return skip("it needs: " + tool);
  check_example_in(box, name, slower, metric);
}

}  // namespace

TEST_CASE("the quick start gates a repository that it is given, and exits with the verdict") {
  const Sandbox box("a repo");
  box.write("perfgate.toml", scored_benchmark("a", "cat n"));
  box.commit_change("n", "1\n", "2\n");
  const std::string run = "cd ..; " + shell_quote(PERFGATE_SOURCE_DIR "/examples/quickstart/run");
  CHECK(box.try_sh(run + " 'a repo'").status == 1);
  CHECK(box.try_sh(run + " 'a repo' --accept a").status == 0);
  CHECK(box.try_sh(run + " nowhere").status == 2);
}

TEST_CASE("the Go example fails on its planted regression") {
  check_example("go", "go version", "go/words/BenchmarkCount", "time");
}

TEST_CASE("the Python example fails on its planted regression") {
  check_example("python", "python3 -c 'import pytest_benchmark'",
                "py/benchmarks/test_tally.py::test_has_repeats", "time");
}

TEST_CASE("the Rust example fails on its planted regression, and compiles Criterion once") {
  Sandbox box;
  if (!box.offer_criterion()) return skip("it needs cargo and librust-criterion-dev");
  const Ran ran = check_example_in(box, "rust", "rust/tally/has_repeats", "time");
  CHECK_THAT(ran.text(),
             has("compiled crates from the other side's build") && has("sum_of_squares"));
}

TEST_CASE("the Node example fails on its planted regression") {
  Sandbox box;
  if (!box.offer_vitest()) return skip("it needs ci/install-node-tools");
  check_example_in(box, "node", "js/tally.bench.mjs > hasRepeats", "time");
}

TEST_CASE("the Java example fails on its planted regression") {
  check_example("java", R"(test -n "$JMH_CLASSPATH")", "java/tally.TallyBenchmarks.hasRepeats",
                "time");
}

TEST_CASE("the service example fails on its planted regression") {
  check_example("service", "command -v wrk", "api", "service_cpu_time");
}

}  // namespace perfgate::testing
