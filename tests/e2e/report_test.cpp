#include <fmt/format.h>

#include <pugixml.hpp>

#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

constexpr const char* odd_name = "<odd> & \"quoted\" ]]> \u00e9";

// A run with every kind of result, and text that is unsafe in XML. Writes $OUT/r.xml.
Ran run_mixed_suite(const Sandbox& box, const std::string& policy_keys = "") {
  box.write("run", R"sh(#!/bin/sh
    echo >>$TMPDIR/$1
    case $1$(cat side) in
      slowhead) echo 12 ;;
      slowerhead) echo 20 ;;
      noisyhead) echo $(($(wc -l <$TMPDIR/$1) % 2 * 8 + 7)) ;;
      crashhead) printf '\033[31m<b>\001\377&'; exit 1 ;;
      *) echo 10 ;;
    esac)sh");
  std::string config = scored_benchmark(odd_name, "./run same");
  for (const std::string name : {"noisy", "slow", "crash", "slower"}) {
    config += scored_benchmark(name, "./run " + name);
  }
  box.write("perfgate.toml", config + "[policy]\nruns = 6\n" + policy_keys);
  box.commit_change("side", "base", "head");
  return box.gate("compare HEAD~1 HEAD --junit $OUT/r.xml");
}

std::string query(const Sandbox& box, const std::string& xpath) {
  pugi::xml_document document;
  REQUIRE(document.load_file((box.outside() / "r.xml").c_str()));
  return pugi::xpath_query(xpath.c_str()).evaluate_string(document);
}

std::string element_in(const Sandbox& box, const std::string& benchmark) {
  return query(box, "name(//testcase[@classname='perfgate." + benchmark + "']/*)");
}

}  // namespace

TEST_CASE("the table puts the worst first and ends in one sentence") {
  const Sandbox box;
  const Ran ran = run_mixed_suite(box);
  const auto lines = split(trim(ran.out), '\n');
  const auto header = std::find_if(lines.begin(), lines.end(),
                                   [](const auto& line) { return line.starts_with("benchmark"); });
  REQUIRE(lines.end() - header > 5);
  std::vector<std::string> names;
  for (int row = 1; row <= 5; ++row) names.push_back(split(header[row], ' ').front());
  CHECK(join(names, " ") == "slower slow crash noisy <odd>");
  CHECK(lines.back() ==
        "FAIL: 2 of 5 benchmarks regressed, and the worst is 'slower': score +100.0% against a "
        "threshold of 5%. Also, 'crash' could not be measured, and 'noisy' could not be settled.");
  CHECK_THAT(ran.text(), !has("\x1b") && !has("\r"));
  CHECK_THAT(ran.err, has("[5/5] ") && has("] noisy: 7 runs a side"));
}

TEST_CASE("the JSON report has the documented fields") {
  const Sandbox box;
  const Ran ran = run_mixed_suite(box);
  CHECK(ran.report["schema"] == 1);
  CHECK(ran.report["verdict"] == "fail");
  CHECK(ran.report["machine"]["cores"].asInt() > 0);
  const Json::Value slow = ran.result("slow", "score");
  CHECK(slow["unit"] == "s");
  CHECK(slow["better"] == "lower");
  CHECK(slow["method"] == "paired");
  CHECK(slow["schedule"] == "interleaved");
  CHECK(slow["threshold"] == 0.05);
  CHECK_THAT(slow["change"].asDouble(), near(0.2));
  CHECK_THAT(slow["interval"][1].asDouble(), near(0.2));
  CHECK(join(slow["head"].getMemberNames(), " ") ==
        "dropped max mean median min n samples stddev stderr");
  CHECK(ran.result("crash", "score")["change"].isNull());
  CHECK(ran.verdict(odd_name, "score") == "ok");
}

TEST_CASE("JUnit has a case for each result and an element for each verdict") {
  const Sandbox box;
  const bool doubt_fails = GENERATE(false, true);
  run_mixed_suite(box, doubt_fails ? "on_inconclusive = 'fail'" : "gross = '50%'");
  CHECK(element_in(box, "slow") == "failure");
  CHECK(element_in(box, "crash") == "error");
  CHECK(element_in(box, "noisy") == (doubt_fails ? "failure" : "skipped"));
  CHECK(query(box, "//testcase[not(*)]/@classname") == std::string("perfgate.") + odd_name);
  CHECK(query(box, "concat(//@tests, //@failures, //@errors, //@skipped)") ==
        (doubt_fails ? "5310" : "5211"));
  CHECK_THAT(query(box, "//error"), has("<b>&"));
}

TEST_CASE("JUnit is valid against both schemas") {
  const auto schemas = reference_folder("junit");
  if (!schemas) return;
  const Sandbox box;
  if (box.try_sh("command -v xmllint").status != 0) return skip("it needs xmllint");
  run_mixed_suite(box);
  CHECK(box.gate("compare nonesuch --junit $OUT/failed.xml").status == 2);
  CHECK(box.gate("compare HEAD HEAD --junit $OUT/identical.xml").status == 0);
  for (const char* const schema : {"JUnit.xsd", "junit-10.xsd"}) {
    const Ran ran = box.try_sh(fmt::format("xmllint --noout --schema {} $OUT/*.xml",
                                           shell_quote((*schemas / schema).string())));
    INFO(ran.err);
    CHECK(ran.status == 0);
  }
}

TEST_CASE("report renders a saved run exactly as the run did") {
  const Sandbox box;
  const Ran ran = run_mixed_suite(box);
  box.write("saved.json", box.read("../job.json"));
  const Ran again = box.perfgate("report saved.json --junit again.xml --json again.json");
  CHECK(again.status == 1);
  CHECK(again.out == ran.out);
  CHECK(box.read("again.xml") == box.read(box.outside() / "r.xml"));
  CHECK(box.read("again.json") == box.read("saved.json"));
  CHECK(box.perfgate("report saved.json --json -").out == box.read("saved.json"));
}

TEST_CASE("a schema 1 report from the first release opens whole") {
  const Sandbox box;
  const fs::path fixture = PERFGATE_SOURCE_DIR "/tests/fixtures/report-schema-1.json";
  box.write("saved.json", read_file(fixture));
  const Ran ran = box.gate("report saved.json");
  CHECK(ran.status == 1);

  Json::Value saved;
  std::istringstream(read_file(fixture)) >> saved;
  const std::function<void(const Json::Value&, const Json::Value&)> check_kept =
      [&](const Json::Value& old, const Json::Value& now) {
        if (!old.isObject() && !old.isArray()) CHECK(old == now);
        for (auto item = old.begin(); item != old.end(); ++item) {
          check_kept(*item, old.isArray() ? now[item.index()] : now[item.name()]);
        }
      };
  check_kept(saved, ran.report);
}

TEST_CASE("report refuses what is not a whole report and leaves it alone") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "not valid JSON"},
      {"{\n\"schema\": 1,", "bad.json:2"},
      {"[]", "should be an object"},
      {R"({"schema": 2})", "use a newer perfgate"},
      {"{\"schema\": 1, \"results\": [],\n\"verdict\": \"fine\"}", "bad.json:2: 'verdict'"},
      {R"({"schema": 1, "verdict": "pass", "results": [7]})", "should be an object"},
      {std::string(100000, '['), "nested more than 64"},
  }));
  const Sandbox box;
  box.write("bad.json", text);
  const Ran ran = box.perfgate("report bad.json");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has(message));
  CHECK(box.perfgate("report bad.json --json ./bad.json").status == 2);
  CHECK(box.read("bad.json") == text);
}

TEST_CASE("a run that fails early replaces the reports of the run before") {
  const Sandbox box;
  box.write("perfgate.toml", "[[benchmark]]\nnmae = 'a'");
  box.write(box.outside() / "r.xml", "an earlier pass");
  const Ran ran = box.gate(std::string("compare --junit $OUT/r.xml ") +
                           GENERATE("", "--threshold 5", "--nonesuch", "--seed 1 --seed 2"));
  CHECK(ran.status == 2);
  CHECK(ran.report["verdict"] == "error");
  CHECK_FALSE(ran.report["error"]["fix"].asString().empty());
  CHECK(query(box, "concat(//@tests, //@errors)") == "11");
}

TEST_CASE("a report that cannot be written whole is not written and is no pass") {
  const Sandbox box;
  std::string csv = "benchmark,metric,value,unit\n";
  for (int i = 0; i < 3000; ++i) csv += "a,t,1,s\n";
  box.write("a.csv", csv);
  box.write("b.csv", csv);
  const Ran ran =
      box.try_sh("ulimit -f 16; $PERFGATE judge a.csv b.csv --json $OUT/r.json --junit $OUT/r.xml");
  CHECK(ran.status == 2);
  CHECK(box.sh("ls -A $OUT") == "bin\nr.xml");
  CHECK_THAT(query(box, "//error/@message"), has("cannot write"));
}

TEST_CASE("a terminal gets colour and a progress line with the time left") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "sleep 0.05; cat n") + "[policy]\nruns = 5");
  box.commit_change("n", "1\n", "2\n");
  const std::string on_terminal = R"(script -qec '"$PERFGATE" compare' /dev/null)";
  const Ran ran = box.try_sh(on_terminal);
  CHECK(ran.status == 1);
  CHECK_THAT(ran.out, has("\r[1/1] a: run ") && has(" left\x1b[K") && has("\x1b[1;31mFAIL"));
  CHECK_THAT(box.try_sh("CI=true NO_COLOR=1 " + on_terminal).out, !has("\x1b"));
}

TEST_CASE("list and dry-run show each metric's rule and build nothing") {
  const Sandbox box;
  box.write("perfgate.toml", R"(
    build.command = "touch $OUT/built"
    benchmark = [{ name = "parse", command = "./parse" }, { name = "binary", size = "parse" }]
    policy.rule = [{ match = "parse", metric = "wall_time", threshold = "2%", max = "1s" }])");
  box.commit_change("n", "1", "2");
  const std::string listed = box.sh("$PERFGATE list | tr -s ' '");
  CHECK_THAT(listed, has("parse wall_time lower paired 2% 99% 5-1000 in 60 s 1 fail max 1.000 s") &&
                         has("parse cpu_time lower paired 5% 99% 5-1000 in 60 s 1 warn") &&
                         has("binary file_size lower exact 5%"));
  CHECK_THAT(box.sh("$PERFGATE list --filter 'b*'"), !has("wall_time"));
  CHECK_THAT(box.sh("$PERFGATE compare --dry-run"), has("(HEAD~1) base") && has("./parse"));
  CHECK_FALSE(fs::exists(box.outside() / "built"));
}

}  // namespace perfgate::testing
