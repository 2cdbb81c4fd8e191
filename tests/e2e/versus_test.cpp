#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// With no repository, and a program that prints the time in the file that it is given.
void prepare_a_plain_folder(const Sandbox& box) {
  box.sh("rm -rf .git");
  box.write("report", "#!/bin/sh\necho benchmark,metric,value,unit\necho sort,time,$(cat $1),s\n");
  box.write("old", "1");
  box.write("new", "2");
}

}  // namespace

TEST_CASE("versus judges two commands in the present folder and leaves its files alone") {
  const Sandbox box;
  prepare_a_plain_folder(box);
  const std::string files = box.sh("ls -lAi --full-time");
  const Ran slower = box.gate("versus --format csv './report old' './report new' --junit $OUT/x");
  CHECK(slower.status == 1);
  CHECK_THAT(slower.result("./report new/sort", "time")["change"].asDouble(), near(1));
  CHECK_THAT(slower.out, has("base  ./report old") && has("head  ./report new"));
  CHECK(slower.warnings().empty());
  CHECK_THAT(box.read(box.outside() / "x"), has("<failure"));
  CHECK(box.gate("versus --format csv './report new' './report old'").status == 0);
  CHECK(box.gate("versus --format csv './report old' './report new' --threshold 150%").status == 0);
  CHECK(box.sh("ls -lAi --full-time") == files);
}

TEST_CASE("versus times installed programs and takes only the policy from a config") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[build]\ncommand = 'false'\n[[benchmark]]\nname = 'a'\ncommand = 'false'\n"
            "[policy]\nruns = 3\nmethod = 'threshold'\n[[policy.rule]]\nmatch = 'a'\nruns = 9\n");
  const Ran ran = box.gate("versus true 'sleep 0.3' --prepare 'echo >>$OUT/prepared'");
  CHECK(ran.verdict("sleep 0.3", "wall_time") == "regressed");
  CHECK(ran.warnings().empty());
  CHECK(box.lines_in(box.outside() / "prepared") == 8);
}

TEST_CASE("versus names the command that failed") {
  const Sandbox box;
  const Ran ran = box.gate("versus './missing x' true");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("on base, './missing x' exited with status 127") && !has("[build]"));
  CHECK(box.perfgate("versus true").status == 2);
}

TEST_CASE("versus never runs at once two commands that write one file") {
  const Sandbox box;
  box.write("work",
            "#!/bin/sh\nset -C\n: >running || : >>$OUT/clashed\nseq 2000000 >|out\nrm running\n");
  box.write("perfgate.toml", "[policy]\nschedule = 'lockstep'\nmax_runs = 6\naction = 'warn'\n");
  const Ran ran = box.gate("versus ./work './work again'");
  CHECK_THAT(ran.result("./work again", "wall_time")["schedule_reason"].asString(),
             has("writes to a file"));
  CHECK_FALSE(fs::exists(box.outside() / "clashed"));
}

}  // namespace perfgate::testing
