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

TEST_CASE("same_output holds head to what base prints") {
  const auto [head, message] =
      GENERATE(table<std::string, std::string>({{"echo  result; pwd", ""},
                                                {"echo other; pwd", "head, line 2: 'other'"},
                                                {"", "the output has ended"}}));
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "echo 1; ./app", "same_output = true"));
  box.commit_change("app", "#!/bin/sh\necho result; pwd", "#!/bin/sh\n" + head);
  const Ran ran = box.gate();
  CHECK(ran.status == (message.empty() ? 0 : 2));
  CHECK_THAT(ran.err, has(message));
}

TEST_CASE("a large gain with less output or new errors is warned of") {
  const auto [head, sign] =
      GENERATE(table<std::string, std::string>({{"seq 100 >out", "prints much less"},
                                                {"seq 100", "writes much less"},
                                                {"seq 100 | tee out; echo oops >&2", "new errors"},
                                                {"seq 100 | tee out", ""}}));
  const Sandbox box;
  box.write("perfgate.toml", "[[benchmark]]\nname = 'a'\ncommand = './app'\n" + one_run);
  box.commit_change("app", "#!/bin/sh\nsleep 1; seq 100 | tee out", "#!/bin/sh\n" + head);
  const Ran ran = box.gate();
  CHECK_THAT(ran.warnings(), has(sign));
  CHECK(ran.warnings().empty() == sign.empty());
}

TEST_CASE("a negative time or one that drops to zero is an error") {
  const auto [base, head, keys, status] =
      GENERATE(table<std::string, std::string, std::string, int>(
          {{"1", "-1", "", 2},
           {"1", "0", "", 2},
           {"0", "0", "", 0},
           {"1", "0", "allow = ['impossible-time']\n", 0}}));
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'a'\ncommand = 'cat n'\nmetric = [{ name = 't', pattern = "
            "'(.+)', unit = 'ms' }]\n" +
                keys + one_run);
  box.commit_change("n", base + "\n", head + ".0\n");
  CHECK(box.gate().status == status);
}

TEST_CASE("work that only the first launch does is an error") {
  const std::string command = GENERATE("make -s", "./memo", "./resaved");
  const Sandbox box;
  box.write("Makefile", "out:\n\t./app >out\n");
  box.write("resaved", "#!/bin/sh\n[ -e out ] || ./app; echo >out\n");
  box.write("memo", "#!/bin/sh\n[ -e out ] || ./app >out\n");
  box.write("perfgate.toml", "[[benchmark]]\nname = 'a'\ncommand = '" + command + "'\n");
  box.commit_change("app", "#!/bin/sh\n", "#!/bin/sh\nsleep 2");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("seems to keep its result") && has("'out'") && has("cached-result"));
}

TEST_CASE("a result that is kept outside the trees is an error in a second gate too") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'a'\ncommand = '[ -e $OUT/$(cat n) ] || { sleep 2; : "
            ">$OUT/$(cat n); }'\n");
  box.commit_change("n", "1", "2");
  CHECK(box.gate().status == 2);
  CHECK_THAT(box.gate().err, has("as an earlier run found") && has("cached-result"));
}

TEST_CASE("a program that one side's launch makes for both is an error") {
  const Sandbox box;
  box.write("perfgate.toml",
            scored_benchmark("a", "[ -e $OUT/made ] || cc app.c -o $OUT/made; $OUT/made; echo 1"));
  box.commit_change("app.c", "int main(void) {}", "int main(void) { return 0; }");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("made', which its launch on"));
}

TEST_CASE("figures in units that differ and cannot be converted are an error") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'a'\ncommand = 'cat n'\nmetric = [{ name = 't', pattern = "
            "'([0-9.]+)', better = 'lower' }]\n" +
                one_run);
  box.commit_change("n", "900us\n", "2.7ms\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("'ms' after one number and 'us' after another"));
}

TEST_CASE("a first launch that builds the program is no cached result") {
  const Sandbox box;
  box.write("Makefile", "app:\n\tsleep 1; cp source app\n");
  box.write("perfgate.toml", scored_benchmark("a", "make -s && ./app"));
  box.commit_change("source", "#!/bin/sh\necho 1", "#!/bin/sh\necho  1");
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  CHECK(ran.warnings().empty());
}

TEST_CASE("a pattern's groups give names and units") {
  const std::string unit = GENERATE("", "unit = 'us'\n");
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'a'\ncommand = 'cat n'\n[[benchmark.metric]]\nname = 'time'\n"
            R"(pattern = '(?P<name>\w+): (?P<value>[0-9.]+) ?(?P<unit>\w+)')"
            "\n" +
                unit + one_run + "[[policy.rule]]\nmatch = 'a/read'\nthreshold = '1%'");
  box.commit_change("n", "sort: 900.00us\nread: 2 s\n", "read: 2000ms\nsort: 2.70ms\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  CHECK(ran.report["results"].size() == 2);
  CHECK_THAT(ran.result("a/sort", "time")["change"].asDouble(), near(2));
  CHECK_THAT(ran.result("a/sort", "time")["head"]["median"].asDouble(), near(0.0027));
  CHECK(ran.verdict("a/read", "time") == "ok");
}

TEST_CASE("memory that is spread over processes counts and what they share counts once") {
  const auto [head, rule, verdict] = GENERATE(table<std::string, std::string, std::string>(
      {{"for i in 1 2 3 4 5 6; do ./hold 0 & done; wait", "", "regressed"},
       {"./hold 0 & ./hold 5; wait", "", "ok"},
       {"for i in 1 2 3 4 5 6; do ./hold 0 & done; wait",
        "[[policy.rule]]\nmetric = 'peak_rss'\nthreshold = '900%'", "ok"}}));
  const Sandbox box;
  box.write("hold.c", R"(#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char** words) {
  memset(malloc(32 << 20), 1, 32 << 20);
  for (int i = atoi(words[1]); i > 0 && fork() > 0; --i) {}
  sleep(1);
  while (wait(0) > 0) {}
})");
  box.sh("cc hold.c -o hold");
  box.write("perfgate.toml", "[[benchmark]]\nname = 'a'\ncommand = './app'\n" + one_run +
                                 "[[policy.rule]]\nmetric = 'peak_tree_rss'\nthreshold = '50%'\n" +
                                 rule);
  box.commit_change("app", "#!/bin/sh\n./hold 0 & ./hold 0; wait", "#!/bin/sh\n" + head);
  CHECK(box.gate().verdict("a", "peak_tree_rss") == verdict);
}

TEST_CASE("the last line says how much was not judged") {
  const Sandbox box;
  box.write("a.csv", "benchmark,metric,value,unit\nkept,t,1,s\nold,t,1,s\nkept,odd,1,wibbles\n");
  box.write("b.csv",
            "benchmark,metric,value,unit\nkept,t,1,s\nnew,t,100,s\nkept,odd,100,wibbles\n");
  box.write("perfgate.toml", "[policy]\nmethod = 'threshold'");
  CHECK_THAT(box.gate("judge a.csv b.csv").out,
             has("3 of 4 results were not judged: 2 only on one side, 1 with no known direction."));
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
