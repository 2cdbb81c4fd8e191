#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Commits c0 to c12. `cost` is shell arithmetic on $n, and the score is that times $SPEED / 100.
void commit_costs(const Sandbox& box, const std::string& cost) {
  box.write("perfgate.toml", scored_benchmark("b", "echo $(($(cat cost) * ${SPEED:-100} / 100))"));
  box.sh("for n in $(seq 0 12); do echo $((" + cost +
         ")) >cost; echo $n >n; git add -A; git commit -qm c$n; git tag c$n; done");
}

std::string steps_of(const Json::Value& steps) {
  std::string text;
  for (const Json::Value& step : steps) {
    text += fmt::format("{} {:+.1f}%{} ", step["subject"].asString(), 100 * step["size"].asDouble(),
                        step["confirmed"].asBool() ? "" : "?");
  }
  return text;
}

}  // namespace

TEST_CASE("every step of an exact metric is a change point") {
  const Sandbox box;
  box.write("perfgate.toml", "[[benchmark]]\nname = 's'\nsize = 'app'\n");
  box.sh(
      "n=0; for size in 10728 10728 10728 11208 11808 11808 11809; do head -c $size /dev/zero "
      ">app; "
      "echo $n >n; git add -A; git commit -qm c$n; n=$((n + 1)); done");
  CHECK_THAT(box.gate("record HEAD~6..HEAD --history h.db").out, has("3 confirmed"));
  CHECK(steps_of(box.gate("history --history h.db").report["change_points"]) ==
        "c3 +4.5% c4 +5.4% c6 +0.0% ");
}

TEST_CASE("a step that the machine made names no commit") {
  const Sandbox box;
  commit_costs(box, "1000 + (n >= 7) * 10");
  box.sh(
      "$PERFGATE record c0..c6 --history h.db; for n in $(seq 7 12); do SPEED=120 $PERFGATE record "
      "c$n --history h.db; done");
  const Ran untested = box.gate("history --history h.db");
  CHECK(steps_of(untested.report["change_points"]) == "c7 +21.2%? ");
  CHECK_THAT(untested.out, has("not confirmed; to test it, run 'perfgate record"));

  CHECK_THAT(box.gate("record c6..c7 --history h.db").out, has("0 confirmed, 1 refuted"));
  const Ran tested = box.gate("history --history h.db");
  CHECK(tested.report["change_points"].empty());
  CHECK(steps_of(tested.report["refuted_steps"]) == "c7 +21.2%? ");
  CHECK_THAT(tested.out, has("paired runs find no such change"));
  CHECK((tested.report["runs"].size() == 12 && tested.report["trends"].size() == 1));
}

TEST_CASE("a step that noise has moved is put at the commit that a paired run finds") {
  const Sandbox box;
  commit_costs(box, "1000 + (n >= 7) * 200");
  box.sh("SPEED=120 $PERFGATE record c6 --history h.db; $PERFGATE record c0..c12 --history h.db");
  CHECK(steps_of(box.gate("history --history h.db").report["change_points"]) == "c7 +20.0% ");
}

TEST_CASE("record backfills with paired runs, and a regression does not fail it") {
  const Sandbox box;
  commit_costs(box, "1000 + (n >= 3) * 200");
  box.sh("$PERFGATE record c0..c2 --paired --history h.db");
  const Ran ran = box.try_sh("SPEED=300 $PERFGATE record c0..c4 --paired --history h.db");
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, has("Recorded 2 commits; 2 stored already"));
  const Json::Value history = box.gate("history --history h.db").report;
  CHECK(history["trends"][1]["kind"] == "chained");
  CHECK(steps_of(history["change_points"]) == "c3 +20.0% ");
}

}  // namespace perfgate::testing
