#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {

TEST_CASE("where base refuses trailers, only a flag accepts") {
  const Sandbox box;
  box.write("perfgate.toml",
            scored_benchmark("a", "cat n") + "[policy]\naccept_trailers = false\n");
  box.commit_change("n", "10\n", "20\n");
  box.sh(
      "sed -i /accept_trailers/d perfgate.toml; git commit -qam \"$(printf "
      "'Wave\\n\\nPerfgate-Accept: *')\"");
  const Ran refused = box.gate("compare HEAD~2 HEAD --policy-from base");
  CHECK(refused.status == 1);
  CHECK_THAT(refused.out, has("does not count, as accept_trailers is false"));
  CHECK(box.gate("compare HEAD~2 HEAD --policy-from base --accept a").status == 0);
  CHECK_THAT(box.gate("compare HEAD~2 HEAD").warnings(), has("accept_trailers is true, was false"));
}

TEST_CASE("report accepts as compare would have, and never a failure on head") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat n", "matrix = { k = [1, 2] }") +
                                 scored_benchmark("b", "cat n") +
                                 scored_benchmark("broken", "grep 10 n"));
  box.commit_change("n", "10\n", "20\n");
  box.sh(
      "$PERFGATE compare HEAD~1 HEAD --json $OUT/all.json || $PERFGATE compare HEAD~1 HEAD "
      "--exclude broken "
      "--json $OUT/r.json || rm -rf .git");
  const Ran some = box.gate("report $OUT/r.json --accept a");
  CHECK(some.status == 1);
  CHECK(some.verdict("a/k=2", "score") == "accepted");
  const Ran all = box.gate("report $OUT/r.json --accept a --accept b --junit $OUT/r.xml");
  CHECK(all.status == 0);
  CHECK(all.report["verdict"] == "pass");
  CHECK_THAT(box.read(box.outside() / "r.xml"), !has("<failure"));
  CHECK(box.gate("report $OUT/all.json --accept '*'").status == 2);

  const std::string released =
      shell_quote(PERFGATE_SOURCE_DIR "/tests/fixtures/report-schema-1.json");
  CHECK(box.gate("report " + released).status == 1);
  CHECK_THAT(box.gate("report " + released + " --accept '*'").out,
             has("accepted") && !has("REGRESSED"));
}

TEST_CASE("accepting leaves a fatal warning fatal") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("old", "echo 1"));
  box.commit();
  box.write("new", "1\n");
  box.write("perfgate.toml",
            scored_benchmark("new", "cat new") + "[policy]\non_warning = 'fail'\n");
  box.commit();
  box.sh("$PERFGATE compare HEAD~1 HEAD --json $OUT/r.json || true");
  const Ran ran = box.gate("report $OUT/r.json --accept '*'");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("on_warning"));
}

TEST_CASE("a pull request's label accepts only where the job asks for that") {
  const auto [label, status] = GENERATE(table<std::string, int>({{"slow-ok", 0},
                                                                 {"Slow-OK: a*", 0},
                                                                 {"slow-ok:b", 1},
                                                                 {"slow-ok:", 1},
                                                                 {"slow-okay", 1},
                                                                 {"not slow-ok", 1}}));
  INFO(label);
  Forge forge;
  forge.check_out("refs/pull/1/merge");
  forge.on_github("pull_request", forge.pull_request_event(), forge.id("refs/pull/1/merge"));
  forge.environment["LABEL"] = label;
  forge.sh(
      R"(cd $OUT; jq '.pull_request.labels = [{name: "bug"}, {name: env.LABEL}]' event.json >new; mv new event.json)");
  CHECK(forge.gate_checkout().status == 1);
  CHECK(forge.gate_checkout("compare --accept-label slow-ok").status == status);
}

TEST_CASE("a change that gives the gate less to see draws a warning, which base can make fatal") {
  const auto [script, warning] = GENERATE(table<std::string, std::string>({
      {"sed -i 's/size=1000/size=1/' perfgate.toml", "may have shrunk the work of 'a': command is"},
      {"sed -i 's/size=1000/size=1/; /on_warning/d; s/^paths/allow = [\"workload-changed\"]\\n&/' "
       "perfgate.toml",
       "allow is"},
      {"sed -i \"s/size=1000/size=1/; s/'a'/'z'/\" perfgate.toml; printf '[rename]\\na = \"z\"\\n' "
       ">>perfgate.toml",
       "the work of 'z'"},
      {"sed -i \"s/, 'lib'//\" perfgate.toml",
       "narrows the 'paths' of 'a': from now on, a change to 'lib/f'"},
      {"sed -i \"s/^for_each/paths = 'lib'\\n&/\" perfgate.toml", "narrows the 'paths' of 'c'"},
      {"sed -i \"s/^for_each/exclude = 'y'\\n&/\" perfgate.toml", "exclude is 'y'"},
      {"sed -i 's/N=9/N=1/' perfgate.toml", "Under [build], command is"},
      {"echo 1 >in/x", "The input 'in/x' of 'c' is smaller"},
      {"echo 'loop 100' >bench/main", "'bench/main' may do less work"},
      {"printf '# A longer file\\nloop 1\\n' >bench/main", "'bench/main' may do less work"},
      {"echo 'loop 900' >bench/main; echo 123456 >in/x; echo 1 >in/new", ""},
      {"sed -i \"s/'lib'/'lib', 'in'/; s/^paths/timeout = '1m'\\nexpect = '1'\\n&/\" perfgate.toml",
       ""},
      {"sed -i '/^paths/d' perfgate.toml; printf '[[benchmark]]\\nname = \"s\"\\nsize = \"n\"\\n' "
       ">>perfgate.toml",
       ""},
  }));
  INFO(script);
  const Sandbox box;
  box.write("perfgate.toml",
            "[build]\ncommand = 'N=9 true'\noverlay = ['bench']\n" +
                scored_benchmark("a", "size=1000 cat n", "paths = ['n', 'lib']") +
                scored_benchmark("c", "cat {file} >/dev/null; cat n", "for_each = 'in/*'") +
                "[policy]\non_warning = 'fail'\n");
  box.sh(
      "mkdir in lib bench; echo 1 >n; echo 1000 | tee in/x in/y lib/f; echo 'loop 500' "
      ">bench/main");
  box.commit();
  box.sh("echo 1 >other; " + script);
  box.commit();
  const Ran ran = box.gate();
  CHECK(ran.status == (warning.empty() ? 0 : 2));
  if (warning.empty()) return;
  CHECK_THAT(ran.warnings(), has(warning));
  const Ran accepted = box.gate("compare HEAD~1 HEAD --policy-from base --accept '*'");
  CHECK(accepted.status == 0);
  CHECK_THAT(accepted.warnings(), has(warning));
}

TEST_CASE("a new name takes a benchmark neither out of base's rules nor out of review") {
  const Sandbox box;
  box.write("perfgate.toml",
            scored_benchmark("a", "size=1000 cat n", "matrix = { k = [1] }") +
                "[policy]\non_warning = 'fail'\n[[policy.rule]]\nmatch = 'a'\nthreshold = '1%'\n");
  box.write("n", "100\n");
  box.commit();
  box.sh(
      R"(echo 104 >n; sed -i "s/'a'/'z'/" perfgate.toml; printf '[rename]\n"a/k=1" = "z/k=1"\n' >>perfgate.toml)");
  CHECK(box.gate("compare --policy-from base").status == 1);
  box.sh("git checkout n; sed -i s/size=1000/size=1/ perfgate.toml");
  CHECK_THAT(box.gate("compare --policy-from base").err, has("workload-changed"));
  CHECK(box.gate("compare --policy-from base --accept 'a/*'").status == 0);
}

// A fork's run writes the report that a privileged job turns into a comment.
TEST_CASE("no text in a saved report can become markup, a mention or a command") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat n") + scored_benchmark("b", "grep 10 n"));
  box.commit_change("n", "10\n", "20\n");
  box.write("spoil.py", R"x(import json, sys
TRAP = "\n::error::x ##[error] <img src=x> [a](http://x.invalid) @team #1 www.x.invalid ``` |\n```\n# h"
CHOICES = {"verdict", "outcome", "action", "statistic", "better", "kind", "side"}
def spoil(value, key=""):
    if isinstance(value, dict):
        return {name: spoil(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [spoil(item) for item in value] or ([TRAP] if key in ("notes", "notices", "warnings") else [])
    return TRAP if isinstance(value, str) and key not in CHOICES else value
json.dump(spoil(json.load(sys.stdin)), sys.stdout)
)x");
  box.sh("$PERFGATE compare HEAD~1 HEAD --json - | python3 spoil.py >$OUT/r.json");
  const Ran ran = box.try_sh(
      "GITHUB_ACTIONS=true $PERFGATE report --tell-job $OUT/r.json --markdown $OUT/r.md");
  CHECK(ran.status == 1);
  CHECK_THAT("\n" + ran.text(),
             has("\n::error title=") && !has("\n::error::x") && !has("##[error]"));
  const std::string page = box.sh(
      R"(cmark-gfm --unsafe -e table -e autolink $OUT/r.md | python3 -c 'import re, sys; print(re.sub("(?s)<pre.*?</pre>", "", sys.stdin.read()))')");
  CHECK_THAT(page, has("&lt;img") && !has("<img") && !has("<a ") && !has("@team") && !has("#1") &&
                       !has("<h1"));
}

}  // namespace perfgate::testing
