#include <csignal>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

// A run that did no work, or that never ended, must not look like a pass.
namespace perfgate::testing {
namespace {

const std::string one_run = "[policy]\nmethod = 'threshold'\nruns = 1\ndrop_first = 0\n";

}  // namespace

TEST_CASE("a launch whose output lacks what is expected is an error") {
  const auto [head, status] = GENERATE(table<std::string, int>(
      {{"echo 12 rows", 0}, {"echo 12 rows >&2", 0}, {"echo usage: app", 2}}));
  const Sandbox box;
  box.write("perfgate.toml",
            scored_benchmark("a", "./app; echo 1", "expect = '^[0-9]+ (rows|lines)$'\n") + one_run);
  box.commit_change("app", "#!/bin/sh\necho  12 rows", "#!/bin/sh\n" + head);
  const Ran ran = box.gate();
  CHECK(ran.status == status);
  if (status != 0) CHECK_THAT(ran.err, has("on head") && has("'expect'") && has("usage: app"));
}

TEST_CASE("exit_status says which statuses are success") {
  const auto [statuses, status] =
      GENERATE(table<std::string, int>({{"[0, 1]", 0}, {"1", 2}, {"0", 2}, {"[]", 2}}));
  const Sandbox box;
  box.write("perfgate.toml",
            scored_benchmark("a", "echo 1; ./app", "exit_status = " + statuses + "\n") + one_run);
  box.commit_change("app", "#!/bin/sh\nexit 1", "#!/bin/sh\nexit 0");
  CHECK(box.gate().status == status);
}

TEST_CASE("endless results stop at the limit and not at the timeout") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'a'\ncommand = 'cat /dev/zero'\nformat = 'csv'\n" + one_run);
  box.commit_change("n", "1", "2");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("over the limit of 256 MiB") && !has("timed out"));
}

TEST_CASE("a gate that is killed leaves no earlier report") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "echo >$OUT/started; sleep 600"));
  box.commit_change("n", "1", "2");
  const fs::path report = box.outside() / "junit.xml";
  box.write(report, "<testsuites failures='0'/>");
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD --junit $OUT/junit.xml", "gate");
  REQUIRE(wait_for_line(box.outside() / "started"));
  kill(gate, SIGKILL);
  CHECK(box.finish(gate, "gate").status == -SIGKILL);
  CHECK(!fs::exists(report));
}

TEST_CASE("the cache's flags win over their variables") {
  Sandbox box;
  box.environment["PERFGATE_CACHE_DIR"] = box.outside() / "variable";
  box.environment["PERFGATE_CACHE_SIZE"] = "much";
  box.write("perfgate.toml", scored_benchmark("a", "echo 1") + one_run);
  box.commit_change("n", "1", "2");
  CHECK(box.gate("compare HEAD~1 HEAD --cache-dir $OUT/flag --cache-size 1GiB").status == 0);
  CHECK(fs::exists(box.outside() / "flag"));
  CHECK(!fs::exists(box.outside() / "variable"));
  CHECK_THAT(box.gate().err, has("cannot be 'much'"));
}

}  // namespace perfgate::testing
