#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

std::string csv(const std::vector<double>& values, const std::string& unit = "ms") {
  std::string text = "benchmark,metric,value,unit\n";
  for (const double value : values) text += fmt::format("sort,time,{},{}\n", value, unit);
  return text;
}

}  // namespace

TEST_CASE("judge takes a single file's repetitions as samples and says so") {
  const Sandbox box;
  box.sh("rm -rf .git");
  box.write("a.csv", csv({100, 101, 99, 100, 100}));
  box.write("b.csv", csv({0.120, 0.121, 0.119, 0.120, 0.120}, "s"));
  const Ran ran = box.gate("judge a.csv b.csv");
  CHECK(ran.status == 1);
  CHECK(ran.result("sort", "time")["method"] == "unpaired");
  CHECK(ran.result("sort", "time")["base"]["n"] == 5);
  CHECK_THAT(ran.out, has("repetitions are the samples"));
  CHECK(box.gate("judge a.csv b.csv --threshold 30%").status == 0);
  CHECK(box.gate("judge b.csv a.csv").verdict("sort", "time") == "improved");
  CHECK_THAT(box.gate("judge a.csv ./a.csv").warnings(), has("same file"));
}

TEST_CASE("judge takes each file of a folder as one sample in natural order") {
  const Sandbox box;
  for (int run = 1; run <= 10; ++run) {
    box.write(fmt::format("a/run{}.csv", run), csv({1, 100, 900}));
    box.write(fmt::format("b/run{}.csv", run), csv({run <= 2 ? 500.0 : 100.0}));
  }
  box.write("a/.DS_Store", "junk");
  box.write("a/run11.csv", "benchmark,metric,value,unit\nsort,size,1,B\n");
  box.write("perfgate.toml", "[policy]\ndrop_first = 2");
  const Json::Value result = box.gate("judge a b").result("sort", "time");
  CHECK(result["verdict"] == "ok");
  CHECK(result["base"]["n"] == 8);
  CHECK_THAT(result["notes"][0].asString(), has("Only 10 of base's 11 runs"));
  CHECK(result["head"]["max"] == 0.1);
}

TEST_CASE("each built-in policy gives its own verdict") {
  const Sandbox box;
  // Head's first value is cold, and the rest are 8% slower.
  box.write("a.csv", csv({100, 100, 100.1, 99.9, 100, 100.1, 99.9, 100}));
  box.write("b.csv", csv({400, 108, 108.1, 107.9, 108, 108.1, 107.9, 108}));
  const auto [policy, verdict, status] = GENERATE(table<std::string, std::string, int>({
      {"default", "inconclusive", 3},
      {"strict", "regressed", 1},
      {"noisy-runner", "ok", 0},
      {"ci-overlap", "regressed", 1},
      {"threshold-only", "ok", 0},
      {"memory", "inconclusive", 2},
  }));
  const Ran ran = box.gate("judge a.csv b.csv --policy " + policy);
  CHECK(ran.verdict("sort", "time") == verdict);
  CHECK(ran.status == status);
}

TEST_CASE("judge never passes what it could not compare") {
  const Sandbox box;
  box.write("a.csv", csv({1, 1, 1}));
  box.write("one.csv", csv({1}));
  box.write("bytes.csv", csv({1, 1, 1}, "B"));
  box.write("other.csv", "benchmark,metric,value,unit\nother,time,1,s\n");
  box.write("cut.csv", csv({1, 1}) + "sort,ti");
  box.sh("mkdir empty");
  const auto [head, status, message] = GENERATE(table<std::string, int, std::string>({
      {"one.csv", 3, "Too few values"},
      {"bytes.csv", 2, "one kind of unit"},
      {"other.csv", 2, "nothing was compared"},
      {"cut.csv", 2, "cut.csv:4"},
      {"empty", 2, "has no files"},
      {"nonesuch.csv", 2, "cannot read"},
      {"a.csv --format jhm", 2, "unknown format"},
      {"a.csv --filter x", 2, "matches no benchmark"},
  }));
  const Ran ran = box.gate("judge a.csv " + head);
  CHECK(ran.status == status);
  CHECK_THAT(ran.text(), has(message));
}

}  // namespace perfgate::testing
