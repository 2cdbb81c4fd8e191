#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// The score is the sum of the files cost-*. A file `broken` fails the build.
void start_costs(const Sandbox& box, const std::string& more = "") {
  box.write("perfgate.toml",
            "[build]\ncommand = 'echo >>$OUT/builds; test ! -e broken'\n" +
                scored_benchmark("b", "awk '{ sum += $1 } END { print sum }' cost-*") + more);
  box.write("cost-0", "1000");
  box.commit("start");
  box.sh("git tag start");
}

// Each has a tag of its name, and first runs `script`, which sees its number as $n.
void add_commits(const Sandbox& box, const std::string& name, int count,
                 const std::string& script) {
  box.sh(
      fmt::format("for n in $(seq {1}); do echo $n >{0}; {2}; git add -A; git commit -qm {0}$n; "
                  "git tag {0}$n; done",
                  name, count, script));
}

std::string suspects(const Sandbox& box, const Ran& ran) {
  std::string ids;
  for (const Json::Value& id : ran.report["bisect"]["suspects"]) ids += " " + id.asString();
  return box.sh("git show -s --format=%s" + ids + " | xargs");
}

}  // namespace

TEST_CASE("bisect finds the commit in few builds and leaves the checkout alone") {
  const Sandbox box;
  start_costs(box);
  add_commits(box, "c", 32, "[ $n != 21 ] || echo 50 >cost-1");
  const std::string state = "cat .git/HEAD; git reflog; git status --short";
  const std::string before = box.sh("echo edit >c;" + state);
  const Ran ran = box.finish(box.start_gate("bisect start HEAD", "saved"), "saved");
  CHECK(ran.status == 1);
  CHECK(ran.report["first_bad"] == box.sh("git rev-parse c21"));
  CHECK_THAT(ran.out, has("(c21): score of 'b' +5.0% [+5.0%, +5.0%]"));
  CHECK(box.lines_in(box.outside() / "builds") == 7);
  CHECK(box.sh(state) == before);
  CHECK(box.perfgate("report ~/saved.json").out == ran.out);

  const Ran none = box.gate("bisect start HEAD --threshold 8%");
  CHECK(none.status == 0);
  CHECK(none.report["first_bad"].isNull());
  CHECK_THAT(box.gate("bisect HEAD start").err, has("is not an ancestor of"));
}

TEST_CASE("bisect steps round commits that do not build or else gives their range") {
  const Sandbox box;
  start_costs(box);
  add_commits(
      box, "c", 16,
      "rm -f broken; case $n in 7|8|9) : >broken; esac; case $n in 8|13) echo 200 >cost-$n; esac");
  const Ran among = box.gate("bisect start c12");
  CHECK(among.status == 1);
  CHECK(among.report["first_bad"].isNull());
  CHECK(suspects(box, among) == "c7 c8 c9 c10");
  CHECK_THAT(among.out, has("among commits that do not build"));
  box.sh("git checkout -q c6");
  add_commits(box, "d", 8, "rm -f broken; case $n in 3|4|5) : >broken;; 7) echo 200 >cost-1; esac");
  CHECK(suspects(box, box.gate("bisect start d8")) == "d7");
  CHECK(box.gate("bisect start c8").status == 2);
}

TEST_CASE("bisect enters the guilty merge and blames the merge for its own change") {
  const Sandbox box;
  start_costs(box);
  box.sh("git checkout -qb side");
  add_commits(box, "s", 5, "[ $n != 2 ] || echo 200 >cost-1");
  box.sh("git checkout -q main");
  add_commits(box, "m", 3, ":");
  box.sh("git merge -q side -m merged");
  add_commits(box, "later", 2, ":");
  CHECK(suspects(box, box.gate("bisect m1 HEAD")) == "s2");
  CHECK(suspects(box, box.gate("bisect s1 HEAD")) == "s2");

  box.sh("git checkout -q m3; git merge -q --no-commit s1; echo 200 >cost-2");
  box.commit("evil");
  CHECK(suspects(box, box.gate("bisect start HEAD")) == "evil");
}

TEST_CASE("bisect blames neither a backport nor a part of the loss in a merged branch") {
  const Sandbox box;
  start_costs(box);
  add_commits(box, "m", 2, "echo 400 >cost-shared");
  box.sh("git checkout -q start");
  add_commits(box, "s", 4, "echo 400 >cost-shared; case $n in 3) echo 110 >cost-1; esac");
  const auto after_merging = [&](const std::string& tip, const std::string& more) {
    box.sh(
        fmt::format("git checkout -q m2; git merge -q --no-commit {}; echo {} >cost-2", tip, more));
    box.commit("merge");
    return suspects(box, box.gate("bisect m1 HEAD"));
  };
  CHECK(after_merging("s4", "0") == "s3");
  CHECK(after_merging("s2", "110") == "merge");
  CHECK_THAT(after_merging("s4", "90"), has("s3") && has("merge"));
}

TEST_CASE("bisect says when the loss is spread") {
  const Sandbox box;
  start_costs(box);
  add_commits(box, "c", 16, "case $n in 5|6|7|9|10) echo 20 >cost-$n; esac");
  const Ran ran = box.gate("bisect start HEAD");
  CHECK(ran.status == 1);
  CHECK(ran.report["first_bad"].isNull());
  CHECK(suspects(box, ran) == "c5 c6 c7 c8 c9 c10");
  CHECK_THAT(ran.out, has("spread over") && has("+10.0%"));
}

TEST_CASE("bisect recovers from a step that noise turned") {
  const Sandbox box;
  start_costs(box);
  // The first comparison of c4 is twice as slow.
  box.write("app", R"sh(#!/bin/sh
      sum=$(cat cost-* | paste -sd+)
      if grep -qx 4 c && echo >>$OUT/runs && [ $(wc -l <$OUT/runs) -le 3 ]; then sum=2000; fi
      echo $(($sum)))sh");
  box.write("perfgate.toml",
            scored_benchmark("b", "./app") + "[policy]\nmethod = 'threshold'\nruns = 2");
  box.commit();
  add_commits(box, "c", 8, "[ $n != 7 ] || echo 200 >cost-1");
  CHECK(suspects(box, box.gate("bisect c1~ HEAD")) == "c7");
}

TEST_CASE("ten accepted steps of one percent fail against the anchor") {
  const Sandbox box;
  start_costs(box);
  add_commits(box, "c", 10, "echo 10 >cost-$n");
  CHECK(box.gate("compare c9 c10").status == 0);
  const Ran ran = box.gate("compare c9 c10 --anchor start --accept b");
  CHECK(ran.status == 1);
  CHECK(ran.verdict("b", "score") == "ok");
  CHECK_THAT(ran.result("b [anchor]", "score")["change"].asDouble(), near(0.1, 1e-6));
  CHECK(ran.report["anchor"]["commit"] == box.sh("git rev-parse start"));
  CHECK(box.gate("compare c10 c10 --anchor start").status == 1);
  CHECK(box.gate("compare c9 c10 --anchor start --anchor-threshold 12%").status == 0);
  box.write("perfgate.toml", box.read("perfgate.toml") + "[policy]\nanchor_threshold = '12%'");
  CHECK(box.gate("compare c9 c10 --anchor start").status == 0);
  CHECK(box.gate("compare c9 c10 --anchor start --anchor-threshold 8%").status == 1);
  CHECK_THAT(box.gate("compare c9 c10 --anchor none").err, has("cannot find revision 'none'"));
}

TEST_CASE("where a loss is spread, bisect names its largest steps") {
  const Sandbox box;
  start_costs(box);
  add_commits(box, "c", 24, "case $n in 5) echo 70;; 17) echo 45;; *) echo 5;; esac >cost-$n");
  const Ran ran = box.gate("bisect start HEAD");
  CHECK(ran.status == 1);
  CHECK(ran.report["bisect"]["found"] == "spread");
  CHECK(ran.report["bisect"]["largest"].size() == 2);
  CHECK_THAT(ran.out, has(fmt::format("The largest steps are +6.9% at {:.10} (c5), which alone is "
                                      "past the threshold; +3.9% at {:.10} (c17).",
                                      box.sh("git rev-parse c5"), box.sh("git rev-parse c17"))));
  for (const Json::Value& step : ran.report["bisect"]["steps"]) {
    const std::string remark = step["remark"].asString();
    INFO(step);
    const double limit = std::stod(remark.substr(remark.rfind(' '))) / 100;
    CHECK((remark.starts_with("about") ||
           (remark.find("over") != std::string::npos) == (step["change"].asDouble() > limit)));
  }
}

}  // namespace perfgate::testing
