#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/forge.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

std::string last_line_of(const Ran& ran) {
  return split(trim(ran.out), '\n').back();
}

// Eight rows for each name, alternating round its value.
void write_results(const Sandbox& box, const std::string& file,
                   const std::map<std::string, double>& values, const std::string& unit = "ms") {
  std::string rows = "benchmark,metric,value,unit\n";
  for (const auto& [name, value] : values) {
    for (int run = 0; run < 8; ++run)
      rows += fmt::format("{},t,{},{}\n", name, value + run % 2 * 2 - 1, unit);
  }
  box.write(file, rows);
}

}  // namespace

TEST_CASE("a row's figures agree with its change, though the sides' medians do not") {
  const Sandbox box;
  box.write("perfgate.toml", "[policy]\nmethod = 'paired'\n");
  // The machine has two speeds, and one pair falls across them.
  for (const std::string side : {"base", "head"}) {
    std::string rows = "benchmark,metric,value,unit\n";
    for (int run = 0; run < 21; ++run)
      rows += fmt::format("a,t,{},ms\n", run < (side == "base" ? 10 : 11) ? 40 : 60);
    box.write(side, rows);
  }
  const Ran ran = box.gate("judge base head");
  CHECK(ran.result("a", "t")["head"]["median"] == 0.04);
  CHECK_THAT(ran.out, has("60.00 ms  ~60.00 ms    0.0%"));
}

TEST_CASE("the last line tells of errors beside a regression, and of what was accepted") {
  const Sandbox box;
  std::string config = scored_benchmark("slow", "cat n") + scored_benchmark("same", "wc -c <n");
  for (const std::string name : {"x", "y", "z"})
    config += scored_benchmark(name, "grep 10 n # " + name);
  box.write("perfgate.toml", config);
  box.commit_change("n", "10\n", "20\n");
  const Ran ran = box.gate();
  CHECK(last_line_of(ran) ==
        "FAIL: 'slow' regressed: score +100.0% against a threshold of 5%. Also, 3 benchmarks could "
        "not be measured.");
  CHECK_THAT(ran.err, has("The same goes for 'y', 'z'."));
  CHECK(split(replace_all(ran.out, "exited with", "\1"), '\1').size() == 2);
  CHECK(last_line_of(box.gate("compare HEAD~1 HEAD --filter 's*' --accept slow")) ==
        "PASS: 'slow' was accepted (score +100.0%), and no other regression was found in 1 "
        "benchmark.");
}

TEST_CASE(
    "a large suite shows what needs attention, in the declared unit and in straight columns") {
  const Sandbox box;
  std::map<std::string, double> values{{std::string(90, 'x'), 4000}, {"short", 4000}};
  for (int i = 0; i < 30; ++i) values[fmt::format("steady{}", i)] = 4000;
  write_results(box, "a", values, "req/s");
  values["short"] = values[std::string(90, 'x')] = 2000;
  write_results(box, "b", values, "req/s");
  const Ran ran = box.gate("judge a b");
  CHECK_THAT(ran.out, has("30 other results are unchanged") && !has("steady"));
  CHECK_THAT(ran.out, has("\nshort      t       4000 req/s  2000 req/s") &&
                          has("xx\n           t       4000 req/s"));
  CHECK_THAT(box.gate("judge a b --verbose").out, has("steady29"));
  CHECK(ran.result("short", "t")["unit"] == "1/s");
}

TEST_CASE(
    "a failure gives a command that reproduces it in the author's clone, and ways to accept it") {
  Forge forge;
  const Environment at_home = forge.environment;
  forge.check_out("refs/pull/1/merge");
  forge.on_github("pull_request", forge.pull_request_event(), forge.id("refs/pull/1/merge"));
  const Ran ran = forge.gate_checkout(
      "compare --threshold 7% --accept-label ok --markdown $OUT/r.md --junit $OUT/r.xml");
  const std::string command =
      fmt::format("perfgate compare {:.10}...{:.10} --policy-from base --threshold 7% --filter a",
                  forge.id("main"), forge.id("topic"));
  for (const std::string& text :
       {ran.out, forge.read(forge.outside() / "r.md"), forge.read(forge.outside() / "r.xml")})
    CHECK_THAT(text, has(command) && has("--accept a") && has("label 'ok'") &&
                         has("Perfgate-Accept: a") && has("check-failed.md#regressed"));

  forge.environment = at_home;
  CHECK(forge.try_sh("ln -s $PERFGATE $OUT/bin; " + command).status == 1);
  forge.sh("printf '[policy]\\naccept_trailers = false\\n' >>perfgate.toml");
  CHECK_THAT(forge.gate("compare main...topic").out, has("--accept a") && !has("Perfgate-Accept"));
}

TEST_CASE("the command to reproduce keeps a job's folder, timeout and line breaks") {
  Sandbox box;
  box.commit_change("sub/n", "0\n", "30\n");
  box.environment["CI"] = "true";
  box.sh(
      "cd sub; $PERFGATE compare HEAD~1 HEAD --timeout 1s --json $OUT/r.json --run 'n=$(cat "
      "n)\nsleep $n' || true");
  const std::string command = box.sh("jq -r '.results[0].reproduce' $OUT/r.json");
  CHECK_THAT(command, has("cd sub && perfgate compare") &&
                          has(R"(--run $'n=$(cat n)\nsleep $n' --timeout 1s)"));
  const Ran pasted =
      box.try_sh("bash -c " + shell_quote(replace_all(command, "perfgate", "$PERFGATE")));
  CHECK(pasted.status == 2);
  CHECK_THAT(pasted.text(), has("timed out"));
}

TEST_CASE("a failure names every benchmark that needs accepting, and those that were accepted") {
  const Sandbox box;
  write_results(box, "base", {{"a", 100}, {"b", 100}, {"c", 100}});
  write_results(box, "head", {{"a", 400}, {"b", 300}, {"c", 200}});
  const Ran ran = box.gate("judge base head --accept c");
  CHECK_THAT(ran.out, has("--accept a. Do the same for 'b'."));
  CHECK_THAT(last_line_of(ran), has("Also, 'c' passed only by acceptance."));
}

}  // namespace perfgate::testing
