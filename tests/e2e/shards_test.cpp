#include <fmt/format.h>

#include <set>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// Writes $OUT/K.json for each.
std::vector<Ran> run_shards(const Sandbox& box, int count, const std::string& more = "") {
  std::vector<Ran> all;
  for (int number = 1; number <= count; ++number) {
    all.push_back(
        box.gate(fmt::format("compare HEAD~1 HEAD --shard {}/{} {}", number, count, more)));
    box.write(box.outside() / fmt::format("{}.json", number), all.back().report.toStyledString());
  }
  return all;
}

std::multiset<std::string> findings_of(const Ran& ran) {
  std::multiset<std::string> all;
  for (const Json::Value& each : ran.report["results"]) {
    all.insert(each["benchmark"].asString() + " " + each["metric"].asString() + " " +
               each["verdict"].asString());
  }
  return all;
}

std::set<std::string> benchmarks_of(const Ran& ran) {
  std::set<std::string> all;
  for (const Json::Value& each : ran.report["results"]) all.insert(each["benchmark"].asString());
  return all;
}

// Of a, b, c and d, only b is slower on head.
void commit_four(const Sandbox& box) {
  std::string config;
  for (const std::string name : {"a", "b", "c", "d"})
    config += scored_benchmark(name, name == "b" ? "cat n" : "cat n >/dev/null; echo 1");
  box.write("perfgate.toml", config);
  box.commit_change("n", "10\n", "20\n");
}

}  // namespace

TEST_CASE("shards split a suite evenly and merge into what one job finds") {
  const Sandbox box;
  std::string config =
      scored_benchmark("corpus", "echo $(($(cat {file}) * $(cat n)))", "for_each = 'in/*'");
  for (const std::string name : {"a", "b", "c", "d", "e", "f"})
    config += scored_benchmark(name, "wc -c <n");
  box.sh("mkdir in; echo 1 >in/x; echo 4 >in/y; echo 2 >in/z; echo 10 >n");
  box.write("perfgate.toml", config + scored_benchmark("gone", "echo 1"));
  box.commit();
  box.sh("echo 20 >n");
  box.write("perfgate.toml", config);
  box.commit();

  const std::vector<Ran> shards = run_shards(box, 3);
  CHECK(benchmarks_of(shards[0]) == std::set<std::string>{"corpus/geomean", "corpus/in/x",
                                                          "corpus/in/y", "corpus/in/z", "gone"});
  CHECK(benchmarks_of(shards[1]) == std::set<std::string>{"a", "c", "e"});
  CHECK(benchmarks_of(shards[2]) == std::set<std::string>{"b", "d", "f"});
  CHECK_THAT(shards[1].out, has("PASS in shard 2/3"));

  const Ran whole = box.gate();
  const Ran merged = box.gate("report $OUT/3.json $OUT/1.json $OUT/2.json");
  CHECK(merged.status == 1);
  CHECK(findings_of(merged) == findings_of(whole));
  CHECK_THAT(merged.result("corpus/geomean", "score")["head"]["median"].asDouble(), near(40));
  CHECK(split(trim(merged.out), '\n').back() == split(trim(whole.out), '\n').back());
  CHECK(box.sh("$PERFGATE list --shard 3/3 --json - | jq -r '.benchmarks[].name' | xargs") ==
        "b d f");
}

TEST_CASE("shards share the chance of a false alarm, so their intervals are those of one job") {
  const Sandbox box;
  std::string config = "[policy]\nruns = 9\nschedule = 'interleaved'\n";
  for (const std::string name : {"a", "b", "c", "d"}) {
    config += scored_benchmark(
        name,
        fmt::format("echo >>$TMPDIR/{0}; echo $((1000 + $(wc -l <$TMPDIR/{0}) * $(cat n) % 11))",
                    name));
  }
  box.write("perfgate.toml", config);
  box.commit_change("n", "3\n", "7\n");
  const auto interval = [](const Ran& ran) { return ran.result("a", "score")["interval"]; };
  const Json::Value in_one_job = interval(box.gate("compare HEAD~1 HEAD --measure-all"));
  CHECK(interval(box.gate("compare HEAD~1 HEAD --measure-all --shard 1/2")) == in_one_job);
  CHECK(interval(box.gate("compare HEAD~1 HEAD --measure-all --filter a --filter c")) !=
        in_one_job);
}

TEST_CASE("a harness's benchmarks are dealt out in whatever order it lists them") {
  const fs::path program = PERFGATE_TEST_PROGRAMS "/google_program";
  if (!fs::exists(program)) return skip("it needs Google Benchmark");
  Sandbox box;
  const std::string config = fmt::format(
      "[[benchmark]]\nname = 'g'\nharness = 'google-benchmark'\ncommand = ['{}']\n"
      "setup = 'sort $ORDER list >plan'\n[policy]\nmethod = 'threshold'\nruns = 2\n"
      "[[policy.rule]]\nmetric = 'cpu_time'\naction = 'ignore'\n[[policy.rule]]\nmatch = "
      "'g/d*'\nthreshold = '9%'\n",
      program.string());
  box.write("perfgate.toml", config);
  box.commit_change("list", "1 a\n2 b\n3 c\n4 d\n5 old\n", "1 a\n2 b\n9 c\n4 d\n");
  const auto shard = [&](int number, const std::string& order, const std::string& more = "") {
    box.environment["ORDER"] = order;
    Ran ran = box.gate(fmt::format("compare HEAD~1 HEAD --shard {}/2 {}", number, more));
    box.write(box.outside() / fmt::format("{}.json", number), ran.report.toStyledString());
    return ran;
  };
  CHECK(benchmarks_of(shard(1, "-n")) ==
        std::set<std::string>{"g/a/manual_time", "g/c/manual_time", "g/old/manual_time"});
  CHECK(benchmarks_of(shard(2, "-r")) ==
        std::set<std::string>{"g/b/manual_time", "g/d/manual_time"});
  CHECK(box.gate("report $OUT/?.json").verdict("g/c/manual_time", "real_time") == "regressed");

  // This job's program lists one more, so the others' shares are no longer what it thinks.
  box.write(box.outside() / "extra", "1 A\n");
  shard(2, box.outside() / "extra");
  const Ran uneven = box.gate("report $OUT/?.json");
  CHECK(uneven.status == 2);
  CHECK_THAT(uneven.err, has("found different benchmarks"));

  CHECK(shard(2, "-n", "--filter 'g/a*'").status == 0);
  CHECK_THAT(shard(2, "-n", "--filter 'g/typo*'").err, has("matches no benchmark"));
}

TEST_CASE("a missing, repeated or foreign shard is an error that names it") {
  const Sandbox box;
  commit_four(box);
  run_shards(box, 3);
  box.sh(R"(cp $OUT/2.json $OUT/again.json
      run() { name=$1; shift; $PERFGATE compare "$@" --json $OUT/$name.json || true; }
      run loose HEAD~1 HEAD --shard 2/3 --threshold 500%; run half HEAD~1 HEAD --shard 2/2
      run back HEAD HEAD~1 --shard 2/3; run failed HEAD~9 HEAD --shard 2/3; run whole HEAD~1 HEAD
      echo 30 >n; run edited HEAD~1 --shard 2/3; git checkout n)");
  const auto [files, message] = GENERATE(table<std::string, std::string>({
      {"1 3", "shard 2/3 of 'perfgate.toml' is missing"},
      {"1", "shards 2/3, 3/3 of 'perfgate.toml' are missing"},
      {"1 2 again 3", "shard 2/3 is repeated: '2.json' and 'again.json'"},
      {"1 loose 3", "'loose.json' (shard 2/3) is of another run"},
      {"1 2 3 half", "of another run than 'half.json' (shard 2/2)"},
      {"1 back 3", "'back.json' (shard 2/3) compares"},
      {"1 edited 3", "measured different edits"},
      {"1 failed 3", "'failed.json' (shard 2/3) has no results: cannot find revision"},
      {"1 2 3 whole", "'a' is repeated"},
  }));
  const Ran ran =
      box.try_sh("cd $OUT; $PERFGATE report " + replace_all(files + " ", " ", ".json "));
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has(message));
}

TEST_CASE("a shard may have nothing to judge, and the whole suite may not") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("old", "cat n"));
  box.write("n", "1\n");
  box.commit();
  box.write("new", "1\n");
  box.write("perfgate.toml", scored_benchmark("new", "cat new"));
  box.commit();
  for (const Ran& shard : run_shards(box, 2)) CHECK(shard.status == 0);
  const Ran merged = box.gate("report $OUT/?.json");
  CHECK(merged.status == 2);
  CHECK_THAT(merged.err, has("nothing was compared"));
  CHECK(box.gate("report $OUT/?.json --accept new").status == 0);
  for (const std::string shard : {"0/2", "3/2", "2", "1/0", "1/2/3", "1/1001", "a/b"})
    CHECK_THAT(box.gate("compare --shard " + shard).err, has("--shard cannot be"));
}

TEST_CASE("shards that measure only against an anchor merge into a pass") {
  const Sandbox box;
  commit_four(box);
  box.sh("git commit -q --allow-empty -m same");
  run_shards(box, 2, "--anchor HEAD~2 --anchor-threshold 500%");
  const Ran merged = box.gate("report $OUT/?.json");
  CHECK(merged.status == 0);
  CHECK(merged.report["results"].size() == 4);
}

TEST_CASE("the runs of several configs merge, and keep their namesakes apart") {
  const Sandbox box;
  box.write("py/perfgate.toml",
            scored_benchmark("parse", "cat ../n") + scored_benchmark("own", "wc -c <../n"));
  box.write("go/perfgate.toml", scored_benchmark("parse", "wc -c <../n"));
  box.commit_change("n", "10\n", "20\n");
  box.sh(
      "for part in py go; do (cd $part; $PERFGATE compare HEAD~1 HEAD --json $OUT/$part.json) || "
      "true; done");
  const Ran merged = box.gate("report $OUT/go.json $OUT/py.json");
  CHECK(merged.status == 1);
  CHECK(findings_of(merged) ==
        std::multiset<std::string>{"own score ok", "parse [go/perfgate.toml] score ok",
                                   "parse [py/perfgate.toml] score regressed"});
  CHECK(box.gate("report $OUT/go.json $OUT/py.json --accept 'parse *go/*'").status == 1);
  CHECK(box.gate("report $OUT/go.json $OUT/py.json --accept 'parse *py/*'").status == 0);
  CHECK(box.gate("report $OUT/go.json $OUT/py.json --accept parse").status == 0);
  CHECK_THAT(box.gate("report $OUT/go.json $OUT/go.json").err, has("a run is repeated"));
}

TEST_CASE("the sharded Jenkinsfile ends in one verdict, though each agent makes its own merge") {
  Sandbox box;
  commit_four(box);
  box.environment["JENKINSFILE"] = PERFGATE_SOURCE_DIR "/ci/Jenkinsfile.sharded";
  box.sh(R"sh(ln -s $PERFGATE $OUT/bin; git update-ref refs/remotes/origin/PR-1 HEAD
      git checkout -q HEAD~1; git commit -q --allow-empty -m later; git tag target
      awk -v out=$OUT "/^ *'''/ { file = 0 } file { print >file } /sh '''/ { file = out \"/step\" ++n }" "$JENKINSFILE"
      export CHANGE_ID=1 CHANGE_TARGET=main BRANCH_NAME=PR-1
      for SHARD in 1 2 3 4; do
        git checkout -q origin/PR-1; git merge -q target -m "Merge on agent $SHARD"
        SHARD=$SHARD sh -e $OUT/step1; mv perfgate-shards/*.json $OUT
      done
      cp $OUT/?.json perfgate-shards)sh");
  const Ran ran = box.try_sh("sh -e $OUT/step2");
  CHECK(ran.status == 1);
  CHECK(box.sh("xmllint --xpath 'concat(count(//testcase), count(//failure))' "
               "perfgate-reports/junit.xml") == "41");
  CHECK(box.try_sh("rm perfgate-shards/2.json; sh -e $OUT/step2").status == 2);
}

}  // namespace perfgate::testing
