#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Two parts, each with a build and a benchmark of its own, which note in $OUT/log that they ran.
void commit_monorepo(const Sandbox& box, const std::string& go_paths = "['go/**', 'go.mod']") {
  std::string config = "[policy]\nextends = 'shared.toml'\n";
  for (const std::string part : {"go", "py"})
    config += fmt::format(
        "[[build.variant]]\nname = '{0}'\ncommand = 'echo build-{0} >>$OUT/log'\n", part);
  for (const std::string part : {"go", "py"}) {
    config += scored_benchmark(part, fmt::format("echo run-{0} >>$OUT/log; cat {0}/n", part),
                               fmt::format("variants = ['{}']\npaths = {}", part,
                                           part == "go" ? go_paths : "'{variant}'"));
  }
  box.write("perfgate.toml", config);
  box.sh(
      "mkdir go py lib; echo 10 | tee go/n py/n lib/n go.mod; echo [policy] >shared.toml; ln -s "
      "../lib go/lib; : >$OUT/log");
  box.commit();
}

std::string what_ran(const Sandbox& box) {
  return box.sh("sort -u $OUT/log | xargs");
}

}  // namespace

TEST_CASE("paths spare the builds and the runs of what a change does not touch") {
  const auto [change, ran, status] = GENERATE(table<std::string, std::string, int>({
      {"echo 20 >py/n", "build-py run-py", 1},
      {"echo 11 >go.mod", "build-go run-go", 0},
      {"git mv go.mod elsewhere; echo 1 >go.mod", "build-go run-go", 0},
      {"chmod +x go/n", "build-go run-go", 0},
      {"echo 20 >lib/n", "build-go run-go", 0},
      {"echo '# A comment' >>perfgate.toml", "build-go build-py run-go run-py", 0},
      {"echo \"threshold = '2%'\" >>shared.toml", "build-go build-py run-go run-py", 0},
  }));
  INFO(change);
  const Sandbox box;
  commit_monorepo(box);
  box.sh(change);
  box.commit();
  CHECK(box.gate().status == status);
  CHECK(what_ran(box) == ran);
}

TEST_CASE("a run in which nothing is touched passes and says so") {
  const Sandbox box;
  commit_monorepo(box);
  box.write("README", "Hello");
  box.commit();
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, has("PASS: the change touches no benchmark's 'paths'"));
  const Json::Value result = ran.result("go/variant=go", "score");
  CHECK((result["verdict"] == "ok" && result["method"] == "unaffected"));
  box.sh("for k in 1 2; do $PERFGATE compare HEAD~1 HEAD --shard $k/2 --json $OUT/$k.json; done");
  CHECK_THAT(box.gate("report $OUT/?.json").out,
             has("PASS: the change touches no") && has("2 benchmarks were not measured"));
  CHECK(what_ran(box).empty());

  CHECK(box.gate("compare HEAD~1 HEAD --measure-all").status == 0);
  CHECK(what_ran(box) == "build-go build-py run-go run-py");
}

TEST_CASE("a misspelt path spares nothing") {
  const Sandbox box;
  const bool has_a_sound_one = GENERATE(true, false);
  commit_monorepo(box, has_a_sound_one ? "['og/**', 'go.mod']" : "['og/**']");
  box.sh("echo 20 >go/n");
  box.commit();
  const Ran ran = box.gate();
  CHECK(ran.status == (has_a_sound_one ? 1 : 2));
  CHECK_THAT(ran.text(), has(has_a_sound_one ? "'og/**' matches no file" : "match no file"));
}

TEST_CASE("an untouched harness is not listed, and a corpus's own files touch it") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'g'\nharness = 'go'\npackages = './...'\npaths = 'go'\n"
            "[[policy.rule]]\nmatch = 'g/BenchmarkA'\nthreshold = '1%'\n" +
                scored_benchmark("c", "cat {file}", "for_each = 'in/*'\npaths = 'go'"));
  box.write("go/a", "");
  box.commit_change("in/x", "1\n", "2\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  CHECK(ran.result("g", "all")["untouched"] == true);
  CHECK(ran.result("c/in/x", "score")["untouched"].isNull());
  box.commit_change("notes", "1", "2");
  CHECK(box.gate().result("c/geomean", "score")["untouched"] == true);
}

TEST_CASE("an untouched benchmark does not vouch for a run that compared nothing") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 't'\ncommand = 'cat n'\nformat = 'go'\npaths = 'n'\n" +
                scored_benchmark("p", "cat p", "paths = 'p'"));
  box.write("p", "1\n");
  box.commit_change("n", "BenchmarkX 1 10 ns/op\n", "BenchmarkY 1 50 ns/op\n");
  CHECK_THAT(box.gate().err, has("nothing was compared"));
}

TEST_CASE("the change that removes the last file of a path is the one that is warned") {
  const Sandbox box;
  commit_monorepo(box);
  box.sh("rm go.mod");
  CHECK_THAT(box.gate("compare").warnings(), has("'go.mod' matches no file"));
}

TEST_CASE("list gives the plan as JSON") {
  const Sandbox box;
  commit_monorepo(box);
  const Ran ran = box.gate("list --threshold 3%");
  CHECK(ran.status == 0);
  REQUIRE(ran.report["benchmarks"].size() == 2);
  const Json::Value& py = ran.report["benchmarks"][1];
  CHECK((py["name"] == "py/variant=py" && py["table"] == "py" && py["variant"] == "py"));
  CHECK((py["paths"][0] == "py" && py["open"] == false));
  CHECK((py["metrics"][0]["metric"] == "score" && py["metrics"][0]["threshold"] == 0.03));
  CHECK(box.perfgate("list --json perfgate.toml").status == 2);
  CHECK(box.sh("git status --short").empty());
}

}  // namespace perfgate::testing
