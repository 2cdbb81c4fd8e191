#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Commits c1 to c12, all dated alike. The score is 100, and from c7 on 120.
void commit_a_step(Sandbox& box, const std::string& name = "b") {
  box.environment["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00Z";
  box.write("perfgate.toml", scored_benchmark(name, "echo $(($(cat cost) * ${SLOW:-1}))"));
  box.sh(
      "for n in $(seq 0 12); do echo $((n < 7 ? 100 : 120)) >cost; echo $n >n; git add -A; git "
      "commit -qm c$n; git tag c$n; done");
}

std::string values_of(const Json::Value& trend) {
  std::string text;
  for (const Json::Value& point : trend["points"])
    text += fmt::format("{:.4g} ", point["value"].asDouble());
  return text;
}

}  // namespace

TEST_CASE("record fills a range and history finds the step in commit order") {
  Sandbox box;
  commit_a_step(box);
  CHECK(box.gate("record c9 --history h.db").status == 0);
  const Ran filled = box.gate("record c0..main --history h.db");
  CHECK(filled.status == 0);
  CHECK_THAT(filled.out, has("Recorded 11 commits; 1 stored already"));
  box.sh(
      "export SLOW=3; $PERFGATE record c3 --history h.db --type private; $PERFGATE record c4 "
      "--history h.db --pool slow");

  const Ran ran = box.gate("history --history h.db --html $OUT/h.html");
  CHECK(ran.status == 0);
  REQUIRE(ran.report["trends"].size() == 2);
  CHECK(values_of(ran.report["trends"][0]) == "100 100 100 100 100 100 120 120 120 120 120 120 ");
  CHECK(values_of(ran.report["trends"][1]) == "300 ");
  REQUIRE(ran.report["change_points"].size() == 1);
  const Json::Value step = ran.report["change_points"][0];
  CHECK(step["commit"] == box.sh("git rev-parse c7"));
  CHECK((step["benchmark"] == "b" && step["metric"] == "score"));
  CHECK_THAT(step["size"].asDouble(), near(0.2));
  for (const std::string& text : {ran.out, box.read(box.outside() / "h.html")})
    CHECK_THAT(text, has("+20.0% (worse) at"));
  CHECK_THAT(box.gate("history --history h.db --filter x").err, has("matches no benchmark"));
}

TEST_CASE("a run keeps what it is of and record takes every kind of benchmark") {
  const Sandbox box;
  box.sh(
      "for r in lib other; do git init -q ../$r; git -C ../$r commit -q --allow-empty -m $r; done; "
      "git submodule -q add ../lib lib");
  box.sh("cd lib; echo >f; git add f; git commit -qm f");
  box.write("in/a", "echo 2");
  box.write("in/b", "echo 8");
  box.write("f.c", "volatile int x; void bench_f(void) { for (int i = 0; i < 999; ++i) x = i; }");
  box.write("perfgate.toml",
            "[history]\nrepositories = ['../other']\n[[build.variant]]\nname = 'v'\ncommand = "
            "'echo >>$OUT/builds'\n" +
                scored_benchmark("c", "sh {file}", "for_each = 'in/*'") +
                "[[benchmark]]\nname = 's'\nsize = 'in/a'\n[[benchmark]]\nname = 't'\ncommand = "
                "'sh in/a'\n"
                "[[benchmark]]\nname = 'f'\nfunctions = '*.c'\n");
  box.commit();
  const Ran recorded = box.gate("record --history h.db --pool p --label a=b=c --label d=e");
  CHECK(recorded.status == 0);
  CHECK(box.lines_in(box.outside() / "builds") == 1);
  CHECK_THAT(recorded.result("c/variant=v/geomean", "score")["head"]["median"].asDouble(), near(4));
  CHECK(recorded.result("s/variant=v", "file_size")["head"]["median"] == 6.0);
  CHECK(recorded.result("t/variant=v", "peak_rss")["head"]["n"] == 10);
  CHECK(recorded.result("f/variant=v/f.c/bench_f", "time")["head"]["n"] == 10);

  const Json::Value history = box.gate("history --history h.db").report;
  const Json::Value& run = history["runs"][0];
  CHECK((run["branch"] == "main" && run["type"] == "rolling" && run["pool"] == "p"));
  CHECK((run["labels"]["a"] == "b=c" && run["labels"]["d"] == "e"));
  CHECK(run["repositories"]["lib"] == box.sh("git -C lib rev-parse HEAD"));
  CHECK(run["repositories"]["../other"] == box.sh("git -C ../other rev-parse HEAD"));
  CHECK(run["machine"]["cpu"] == recorded.report["machine"]["cpu"]);
  CHECK(history["trends"][0]["variant"] == "v");
}

TEST_CASE("record and compare use each other's builds") {
  Sandbox box;
  commit_a_step(box);
  box.sh(
      "for run in 'record c1' 'compare c1 c2' 'record c2'; do $PERFGATE $run --history $OUT/h.db "
      "--build 'echo >>$OUT/builds'; done");
  CHECK(box.lines_in(box.outside() / "builds") == 2);
}

TEST_CASE("record goes on past a commit that it cannot measure") {
  Sandbox box;
  commit_a_step(box);
  const Ran ran = box.gate("record c0..c3 --history h.db --build 'test $(cat n) != 2'");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.out, has("Recorded 2 commits") && has("1 not measured"));
  CHECK(box.gate("history --history h.db").report["runs"].size() == 2);
}

TEST_CASE("record measures a commit again for other benchmarks") {
  Sandbox box;
  commit_a_step(box);
  box.write("perfgate.toml",
            scored_benchmark("b", "cat cost") + scored_benchmark("b/big", "cat n"));
  CHECK_THAT(box.gate("record c0..c2 --history h.db --filter b/big").out, has("Recorded 2"));
  CHECK_THAT(box.gate("record c0..c2 --history h.db").out, has("Recorded 2"));
  CHECK_THAT(box.gate("record c0..c2 --history h.db").out, has("Recorded 0"));
  box.sh("sed -i 's/samples/sampled/' h.db");
  CHECK_THAT(box.gate("record --history h.db").err, has("is not as it was stored"));
}

TEST_CASE("a link that overlaps another does not undo its step") {
  Sandbox box;
  commit_a_step(box);
  for (const std::string range : {"c6 c8", "c7 c9"})
    CHECK(box.gate("compare --type rolling --history h.db " + range).status < 2);
  const Json::Value chain = box.gate("history --history h.db").report["trends"][1];
  CHECK(values_of(chain) == "1 1.2 1.2 ");
  CHECK(chain["gaps"] == 1);
}

TEST_CASE("chained changes do not depend on the machine") {
  Sandbox box;
  commit_a_step(box);
  box.sh(
      "for n in 9 5 6 7 8; do SLOW=$n $PERFGATE compare c$n~ c$n --history h.db --type rolling "
      "--pool $n || [ $n = 7 ]; done");
  // Neither a change under review nor a link that spans the step counts it again.
  CHECK(box.gate("compare c0 c11 --history h.db").status == 1);
  CHECK(box.gate("compare c5 c10 --history h.db --type rolling").status == 1);
  const Json::Value history = box.gate("history --history h.db").report;
  const Json::Value& chain = history["trends"][history["trends"].size() - 1];
  CHECK(chain["kind"] == "chained");
  CHECK(values_of(chain) == "1 1 1 1.2 1.2 1.2 1.2 ");
  REQUIRE(history["change_points"].size() == 1);
  CHECK(history["change_points"][0]["commit"] == box.sh("git rev-parse c7"));
  box.write("cost", "1");
  CHECK_THAT(box.gate("compare --history h.db --type rolling").err, has("working tree has edits"));
}

TEST_CASE("exports keep names as text and can be read back") {
  Sandbox box;
  commit_a_step(box, "=1+\"x\",y");
  box.sh("$PERFGATE record c5..c7 --history h.db");
  CHECK(box.sh(R"($PERFGATE history export --history h.db | python3 -c '
import csv, sys
rows = list(csv.DictReader(sys.stdin))
print(len(rows), rows[0]["benchmark"], rows[0]["value"], rows[-1]["value"])')") ==
        "20 '=1+\"x\",y 100 120");
  for (const std::string format : {"benchview", "bencher"}) {
    box.sh(
        fmt::format("$PERFGATE history export --history h.db --format {0} --commit $(git rev-parse "
                    "--short c6) >base\n"
                    "$PERFGATE history export --history h.db --format {0} --output head",
                    format));
    const Ran ran = box.gate("judge base head --policy threshold-only --format " + format);
    CHECK_THAT(ran.report["results"][0]["change"].asDouble(), near(0.2));
  }
  const std::string before = box.read("h.db");
  for (const std::string words : {"export --output h.db", "--json h.db", "--json h.db --last x"})
    CHECK(box.perfgate("history --history h.db " + words).status == 2);
  CHECK(box.read("h.db") == before);
}

TEST_CASE("eight writers lose nothing and merging twice changes nothing") {
  Sandbox box;
  commit_a_step(box);
  std::vector<pid_t> writers;
  for (int n = 1; n <= 8; ++n)
    writers.push_back(box.start_gate(fmt::format("record c{0} --history a.db --label n={0}", n),
                                     std::to_string(n)));
  for (std::size_t n = 0; n < 8; ++n)
    CHECK(box.finish(writers[n], std::to_string(n + 1)).status == 0);
  box.sh("$PERFGATE record c8..c12 --history b.db");
  CHECK(box.sh("$PERFGATE history merge a.db b.db --history all.db") ==
        "Added 12 runs from 2 files.");
  const std::string merged = box.read("all.db");
  CHECK(box.sh("$PERFGATE history merge b.db a.db all.db --history all.db") ==
        "Added 0 runs from 3 files.");
  CHECK(box.read("all.db") == merged);
  const Json::Value history = box.gate("history --history all.db").report;
  CHECK(history["change_points"].size() == 1);
  CHECK(history["runs"][0]["labels"].size() == 1);
}

TEST_CASE("a newer or damaged history is refused and left as it is") {
  Sandbox box;
  commit_a_step(box);
  box.sh("$PERFGATE record --history good.db");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"sqlite3 h.db 'PRAGMA user_version = 3'", "format version 3"},
      {"truncate -s -4096 h.db", "damaged"},
      {"truncate -s -10 h.db", "damaged"},
      {"dd if=/dev/zero of=h.db bs=4096 seek=2 count=2 conv=notrunc", "damaged"},
      {"printf x >h.db", "damaged"},
      {"rm h.db; sqlite3 h.db 'CREATE TABLE mine (a)'", "no perfgate history"}};
  for (const auto& [harm, message] : cases) {
    INFO(harm);
    box.sh("cp good.db h.db; " + harm);
    const std::string before = box.read("h.db");
    for (const std::string command :
         {"history", "record --build ': >$OUT/built'", "compare c0 c1", "history merge good.db"}) {
      const Ran ran = box.gate(command + " --history h.db");
      CHECK(ran.status == 2);
      if (command != "history merge good.db")
        CHECK_THAT(ran.err, has(message) && has("left as it is"));
    }
    CHECK_THAT(box.perfgate("history merge good.db --history h.db").err, has(message));
    CHECK(box.read("h.db") == before);
  }
  CHECK_FALSE(fs::exists(box.outside() / "built"));
}

TEST_CASE("a full disk loses nothing that was stored") {
  Sandbox box;
  if (box.try_sh("unshare -rm mount -t tmpfs none $OUT").status != 0)
    return skip("it needs a mount namespace");
  commit_a_step(box);
  box.write("full", R"(#!/bin/sh -e
      mount -t tmpfs -o size=1m none $OUT
      $PERFGATE record c1 --history $OUT/h.db
      for room in 0 4096 16384; do
        cat /dev/zero >$OUT/filler || truncate -s -$room $OUT/filler
        $PERFGATE record c2 --history $OUT/h.db || echo "status $?"
        rm $OUT/filler
      done
      $PERFGATE history --history $OUT/h.db)");
  const Ran ran = box.try_sh("unshare -rm ./full");
  CHECK_THAT(ran.err, has("disk is full; what it held is kept"));
  CHECK_THAT(ran.out, has("status 2") && has("1 commit, from 100"));
}

TEST_CASE("a version 1 history opens whole") {
  const Sandbox box;
  box.sh("cp " + shell_quote(PERFGATE_SOURCE_DIR) + "/tests/fixtures/history-version-1.db h.db");
  const Json::Value history = box.gate("history --history h.db").report;
  CHECK(history["runs"].size() == 8);
  CHECK(values_of(history["trends"][0]) == "100 100 100 120 120 120 ");
  CHECK(values_of(history["trends"][1]) == "1 1.2 ");
  CHECK(history["runs"][0]["labels"]["compiler"] == "gcc");
  CHECK(history["runs"][0]["repositories"].size() == 1);
  CHECK(box.sh("$PERFGATE history export --history h.db | wc -l") == "74");
  CHECK(box.sh("$PERFGATE history merge h.db --history new.db") == "Added 8 runs from 1 file.");
  CHECK(box.read("h.db") == box.read(PERFGATE_SOURCE_DIR "/tests/fixtures/history-version-1.db"));

  // A command that writes brings it up to date, and all that it held is as before.
  const std::string exported = box.sh("$PERFGATE history export --history h.db");
  CHECK(
      box.sh("$PERFGATE history merge new.db --history h.db; sqlite3 h.db 'PRAGMA user_version'") ==
      "Added 0 runs from 1 file.\n2");
  CHECK(box.gate("history --history h.db").report == history);
  CHECK(box.sh("$PERFGATE history export --history h.db") == exported);
}

TEST_CASE("a version 2 history opens whole, and takes new runs") {
  Sandbox box;
  commit_a_step(box);
  const fs::path fixture = PERFGATE_SOURCE_DIR "/tests/fixtures/history-version-2.db";
  box.sh("cp " + shell_quote(fixture.string()) + " $OUT/h.db");
  const Json::Value history = box.gate("history --history $OUT/h.db").report;
  CHECK(history["runs"].size() == 10);
  REQUIRE(history["trends"].size() == 6);
  CHECK(history["trends"][0]["benchmark"] == "größe");
  CHECK(values_of(history["trends"][3]) == "100 100 100 100 120 120 120 120 ");
  CHECK(history["runs"][0]["labels"]["compiler"] == "gcc");
  CHECK(history["runs"][0]["repositories"].size() == 1);
  CHECK(history["change_points"][0]["confirmed"] == true);
  // The version that wrote the file exported exactly this.
  const std::string exported = "51325ff3b80339d3ca22c36f121180c0241c667d356eefc9dccf3dc5765859d2";
  CHECK_THAT(box.sh("$PERFGATE history export --history $OUT/h.db | sha256sum"), has(exported));
  CHECK(box.read(box.outside() / "h.db") == box.read(fixture));

  box.sh(
      "$PERFGATE record c1 --history $OUT/h.db; $PERFGATE history merge $OUT/h.db --history "
      "new.db");
  CHECK(box.gate("history --history new.db").report["runs"].size() == 11);
  CHECK_THAT(box.sh("$PERFGATE history export --history new.db | grep -v ,b,score, | sha256sum"),
             has(exported));
}

TEST_CASE("a changed figure is noticed, and a merge restores it from the reports") {
  Sandbox box;
  commit_a_step(box);
  box.sh("$PERFGATE record c0..c3 --history h.db");
  const Json::Value sound = box.gate("history --history h.db").report;
  box.sh("sqlite3 h.db 'UPDATE results SET median = 101 WHERE run = 2'");
  const Ran ran = box.gate("history --history h.db");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("damaged") && has("history merge"));
  box.sh("$PERFGATE record c4 --type private --history h.db");
  CHECK(box.gate("history --history h.db").status == 2);
  box.sh("$PERFGATE history merge h.db --history new.db");
  CHECK(box.gate("history --history new.db").report["trends"] == sound["trends"]);
}

TEST_CASE("the workflow keeps the history on a branch") {
  Sandbox box;
  commit_a_step(box);
  box.environment["REMOTE"] = box.outside() / "remote.git";
  box.environment["TMPDIR"] = box.environment["RUNNER_TEMP"] = box.outside();
  box.sh("git init -q --bare $REMOTE; sed '1,/run: |/d' " + shell_quote(PERFGATE_SOURCE_DIR) +
         "/ci/workflows/history.yml >keep");
  box.sh(
      "for n in 1 2; do rm -f $OUT/new.db; $PERFGATE record c$n --history $OUT/new.db; bash -e "
      "keep; done");
  box.sh("git -C $REMOTE show perfgate-history:history.db >h.db");
  CHECK(box.gate("history --history h.db").report["runs"].size() == 2);
}

}  // namespace perfgate::testing
