#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {

TEST_CASE("noise gives each metric a threshold that can be pasted") {
  const Sandbox box;
  // The copy of the tree whose folder ends in -1 is head. Its figure is 10% off, either way in
  // turn.
  box.write("run", R"sh(#!/bin/sh
    echo >>$TMPDIR/count
    case $PWD in *-1/tree) echo $((90 + $(wc -l <$TMPDIR/count) % 2 * 20)) ;; *) echo 100 ;; esac)sh");
  const std::string config = scored_benchmark("odd \"name\" [*]", "./run") +
                             scored_benchmark("second test", "./run") +
                             "[[benchmark]]\nname = 'binary'\nsize = 'run'\n"
                             "[policy]\nmax_runs = 40\nmax = '1s'\n";
  box.write("perfgate.toml", config);
  box.commit();
  const Ran ran = box.gate(GENERATE("noise", "noise HEAD"));
  CHECK(ran.status == 0);
  const Json::Value noise = ran.result("odd \"name\" [*]", "score")["noise"];
  // By hand: the winsorized error is sqrt(0.4 / (24 * 23)), and t(23) is 3.39 and 1.71.
  CHECK_THAT(noise["per_run"].asDouble(), near(0.071, 0.01));
  CHECK_THAT(noise["detectable"].asDouble(), near(0.0269 * (3.39 + 1.71), 0.01));
  CHECK(noise["threshold"] == 0.15);
  CHECK(ran.result("binary", "file_size")["noise"]["detectable"] == 0.0);

  const auto rules = ran.out.find("[[policy.rule]]");
  REQUIRE(rules != std::string::npos);
  box.write("perfgate.toml", config + ran.out.substr(rules, ran.out.find("\n\n", rules) - rules));
  CHECK_THAT(box.sh("$PERFGATE list"), has("15%"));
}

TEST_CASE("noise reports a benchmark that fails") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "exit 3"));
  box.commit();
  const Ran ran = box.gate("noise");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("status 3"));
}

}  // namespace perfgate::testing
