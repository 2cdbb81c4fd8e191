#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// Starts children that would outlive a careless gate, records their ids, and waits.
constexpr const char* stubborn = R"(#!/bin/sh
trap '' INT TERM HUP
sleep 600 & plain=$!
setsid sleep 600 & escaped=$!
echo $$ $plain $escaped >$OUT/pids
wait
)";

std::size_t survivors(const Sandbox& box) {
  std::size_t alive = 0;
  for (const auto& pid : split(trim(box.read(box.outside() / "pids")), ' ')) {
    if (kill(std::stoi(pid), 0) == 0) ++alive;
  }
  return alive;
}

}  // namespace

TEST_CASE("a benchmark that fails is an error and the others still run") {
  const auto [script, kind, message] = GENERATE(table<std::string, std::string, std::string>({
      {"echo last words >&2; exit 3", "run_failed", "exited with status 3\n  | last words"},
      {"kill -SEGV $$", "run_failed", "SIGSEGV"},
      {"exit 9", "run_failed", "status 9"},
      {"echo no figure here", "unreadable", "no figure here"},
      {"test -e $TMPDIR/ran && exit 4; touch $TMPDIR/ran; echo 1", "run_failed", "status 4"},
      {"test -e $TMPDIR/ran || echo 1; touch $TMPDIR/ran", "unreadable", "no figure"},
  }));
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("bad", GENERATE("exec ./run", "./run; exit $?")) +
                                 scored_benchmark("good", "test -r run && echo 1"));
  box.commit_change("run", "#!/bin/sh\necho 1", "#!/bin/sh\n" + script);
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK(ran.verdict("good", "score") == "ok");
  const Json::Value error = ran.result("bad", "score")["error"];
  CHECK(error["kind"] == kind);
  CHECK(error["side"] == "head");
  CHECK_THAT(ran.err, has(message) && has("fix: "));
  CHECK_THAT(ran.out, has("ERROR: 'bad' could not be measured."));
}

TEST_CASE("a benchmark that cannot start or gives no results says why") {
  const auto [keys, message] = GENERATE(table<std::string, std::string>({
      {"command = ['./nonesuch']", "could not start './nonesuch': No such file"},
      {"command = ['nonesuch']", "'nonesuch' is not on PATH"},
      {"command = ['./n']", "Permission denied"},
      {"command = 'true'\ncwd = 'nowhere'", "nowhere': No such file"},
      {"command = 'true'\nstdin = 'nothing'", "could not open its input"},
      {"command = 'true'\nsetup = 'exit 5'", "the 'setup' of 'a' exited with status 5"},
      {"command = 'true'\nprepare = 'exit 6'", "the 'prepare' of 'a' exited with status 6"},
      {"command = 'true'\nformat = 'csv'", "standard output:1: it is empty"},
      {"command = 'test -e $TMPDIR/ran || cp r.csv {output}; touch $TMPDIR/ran'\nformat = 'csv'",
       "did not write the file"},
      {"size = 'nonesuch'", "finds no file at 'nonesuch'"},
  }));
  const Sandbox box;
  box.write("perfgate.toml", "[[benchmark]]\nname = 'a'\n" + keys);
  box.write("r.csv", "benchmark,metric,value,unit\nb,t,1,s\n");
  box.commit_change("n", "1", "2");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK(ran.report["results"].size() == 1);
  CHECK_THAT(ran.err, has(message));
}

TEST_CASE("a timeout kills everything that the benchmark started") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "./run", "timeout = '2s'"));
  box.commit_change("run", "#!/bin/sh\necho 1", stubborn);
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK(ran.result("a", "score")["error"]["kind"] == "timeout");
  CHECK(survivors(box) == 0);
}

TEST_CASE("work that is left in the background is stopped and warned of") {
  const Sandbox box;
  box.write("perfgate.toml", "[[benchmark]]\nname = 'a'\ncommand = './run'\n[policy]\nruns = 1");
  box.write("run", "#!/bin/sh\nsleep 600 & echo $! >$OUT/pids\n");
  box.commit_change("n", "1", "2");
  CHECK_THAT(box.gate().warnings(), has("left processes running"));
  CHECK(survivors(box) == 0);
}

TEST_CASE("a signal stops every child and still leaves a report") {
  const int signal = GENERATE(SIGINT, SIGTERM);
  const bool in_build = GENERATE(true, false);
  const Sandbox box;
  box.write("stubborn", stubborn);
  box.write("perfgate.toml", (in_build ? "[build]\ncommand = './stubborn'\n" : "") +
                                 scored_benchmark("done", "cat n") +
                                 scored_benchmark("stuck", "./stubborn"));
  box.commit_change("n", "1\n", "1.0\n");
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD", "gate");
  REQUIRE(wait_for_line(box.outside() / "pids"));
  CHECK(survivors(box) == 3);
  kill(gate, signal);
  const Ran ran = box.finish(gate, "gate");
  CHECK(survivors(box) == 0);
  CHECK(ran.status == 2);
  CHECK(ran.report["verdict"] == "error");
  CHECK(ran.report["results"].size() == (in_build ? 0 : 1));
  CHECK_THAT(ran.err, has(signal == SIGINT ? "interrupted by SIGINT" : "interrupted by SIGTERM"));
}

TEST_CASE("no child outlives a gate that is killed outright") {
  const Sandbox box;
  box.write("stubborn", stubborn);
  box.write("perfgate.toml", scored_benchmark("stuck", "./stubborn"));
  box.commit_change("n", "1", "2");
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD", "gate");
  REQUIRE(wait_for_line(box.outside() / "pids"));
  kill(gate, SIGKILL);
  CHECK(box.finish(gate, "gate").report.isNull());
  for (int tries = 0; tries < 6000 && survivors(box) > 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  CHECK(survivors(box) == 0);
}

TEST_CASE("children that print gigabytes do not grow the gate") {
  const Sandbox box;
  box.write("flood", "#!/bin/sh\nhead -c 500000000 /dev/zero\n");
  box.write("perfgate.toml",
            "[build]\ncommand = './flood'\n" + scored_benchmark("pattern", "./flood; echo; cat n") +
                "[[benchmark]]\nname = 'csv'\ncommand = './flood'\nformat = 'csv'\n"
                "[policy]\nmethod = 'threshold'\nruns = 1\ndrop_first = 0");
  box.commit_change("n", "1\n", "2\n");
  const Ran ran = box.gate();
  CHECK(ran.verdict("pattern", "score") == "regressed");
  CHECK_THAT(ran.err, has("over the limit of 256 MiB"));
  CHECK(ran.peak_kibibytes < 100 * 1024L);
  CHECK(std::stoi(box.sh("du -sm $HOME/.cache")) < 100);
}

TEST_CASE("a benchmark that fails on base is added only if base's config lacks it") {
  const Sandbox box;
  const std::string old = scored_benchmark("old", "cat n");
  const std::string both = old + scored_benchmark("new", "cat extra");
  box.write("n", "1\n");
  box.write("perfgate.toml", old + scored_benchmark("gone", "true"));
  box.commit("before");
  box.write("perfgate.toml", both);
  box.commit("broken");
  box.write("extra", "5\n");
  box.commit("repaired");

  const Ran added = box.gate("compare HEAD~2 HEAD");
  CHECK(added.status == 0);
  CHECK(added.verdict("new", "score") == "added");
  CHECK(added.result("new", "score")["head"]["median"] == 5.0);
  CHECK(added.verdict("gone", "score") == "removed");
  CHECK(box.gate("compare HEAD~2 HEAD --filter new").status == 2);

  const Ran broken = box.gate();
  CHECK(broken.status == 2);
  CHECK(broken.result("new", "score")["error"]["side"] == "base");
  CHECK_THAT(broken.err, has("overlay") && has("--accept new"));
  CHECK(box.gate("compare HEAD~1 HEAD --accept new").verdict("new", "score") == "accepted");

  box.write("perfgate.toml", both + "[policy]\non_base_error = 'warn'");
  CHECK(box.gate().status == 0);
  box.write("perfgate.toml", both + "[policy]\non_base_error = 'warn'\nmax = '2s'");
  CHECK(box.gate().status == 1);
}

TEST_CASE("a rule with too few runs to judge cannot pass on another benchmark's word") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat n") +
                                 "[[benchmark]]\nname = 'b'\nsize = 'n'\n[policy]\nruns = 2");
  box.commit_change("n", "10\n", "14\n");
  CHECK(box.gate().status == 3);
}

TEST_CASE("bad usage is exit 2 with a fix before anything is built") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[build]\ncommand = 'touch $OUT/built'\n" + scored_benchmark("parse", "true"));
  box.write("rule.toml", scored_benchmark("parse", "true") + "[[policy.rule]]\nmatch = 'x'");
  box.write("empty.toml", "");
  box.write("bare.toml", "[policy]\nmax = 200");
  box.commit_change("n", "1", "2");
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"", "no command"},
      {"comprae", "did you mean 'compare'?"},
      {"compare --treshold 5%", "did you mean '--threshold'?"},
      {"compare --threshold 5", "--threshold 5%"},
      {"compare --seed -1", "--seed cannot be"},
      {"compare --budget 60", "--budget 5m"},
      {"compare a b c", "unexpected argument 'c'"},
      {"compare --filter prase", "did you mean 'parse'?"},
      {"compare --policy lenient", "neither a built-in policy nor a file"},
      {"compare --config nonesuch.toml", "cannot read 'nonesuch.toml'"},
      {"compare --config rule.toml", "rule.toml:9"},
      {"compare --config empty.toml", "has no [[benchmark]]"},
      {"compare --junit n/r.xml", "cannot write 'n/r.xml'"},
      {"compare --json - --junit -", "a file of its own"},
      {"compare --json perfgate.toml", "would be overwritten"},
      {"compare --policy bare.toml", "bare.toml:2: 'max' is a bare number"},
      {"judge only-one.csv", "HEAD is required"},
  }));
  const Ran ran = box.perfgate(arguments);
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has(message) && has("fix: "));
  CHECK_FALSE(fs::exists(box.outside() / "built"));
}

}  // namespace perfgate::testing
