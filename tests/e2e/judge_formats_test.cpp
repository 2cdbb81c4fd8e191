#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Five equal samples.
std::string go_lines(const std::string& name, const std::string& figures) {
  std::string text;
  for (int i = 0; i < 5; ++i) text += fmt::format("Benchmark{} 100 {}\n", name, figures);
  return text;
}

Ran judge_texts(const Sandbox& box, const std::string& base, const std::string& head) {
  box.write("base", base);
  box.write("head", head);
  return box.gate("judge base head");
}

}  // namespace

TEST_CASE("benchmarks of one name are told apart and a restated metric is not gated again") {
  const Sandbox box;
  const std::string same =
      "pkg: x/one\n" + go_lines("A", "10 ns/op") + go_lines("B", "1 ns/op") + "pkg: x/two\n";
  box.write("perfgate.toml",
            "[policy]\naction = 'fail'\n[[policy.rule]]\nmatch = 'BenchmarkA'\nthreshold = '7%'\n");
  const Ran ran = judge_texts(box, same + go_lines("A", "10 ns/op 2 MB/s"),
                              same + go_lines("A", "0.02 us/op 1 MB/s"));
  CHECK(ran.verdict("BenchmarkA [x/one]", "time") == "ok");
  CHECK(ran.verdict("BenchmarkA [x/two]", "time") == "regressed");
  CHECK(ran.result("BenchmarkA [x/two]", "time")["threshold"] == 0.07);
  CHECK(ran.result("BenchmarkA [x/two]", "MB/s")["outcome"] == "pass");
  CHECK(ran.result("BenchmarkB", "time")["context"] == "x/one");

  box.write("perfgate.toml", "[[policy.rule]]\nmetric = 'MB/s'\naction = 'fail'\n");
  CHECK(box.gate("judge base head").result("BenchmarkA [x/two]", "MB/s")["outcome"] == "fail");
}

TEST_CASE("the events of go test are read in any order of their keys") {
  const Sandbox box;
  const auto events = [](const std::string& figure) {
    std::string text;
    for (int i = 0; i < 5; ++i) {
      text += fmt::format(
          R"({{"Elapsed":1.5,"Output":"BenchmarkA 100 {} ns/op\n","Package":"x","Action":"output"}})"
          "\n",
          figure);
    }
    return text;
  };
  CHECK(judge_texts(box, events("10"), events("20")).verdict("BenchmarkA", "time") == "regressed");
}

TEST_CASE("wrk's reports of different loads are not pooled") {
  const bool shows_commands = GENERATE(true, false);
  const Sandbox box;
  const auto report = [&](const std::string& script, int rate, const std::string& latency = "1") {
    return fmt::format(
        "{}Running 1s test @ http://h/\n  1 threads and 1 connections\n     50%  {}ms\n"
        "  {} requests in 1.00s, 1.00MB read\nRequests/sec: {}\nTransfer/sec: 1.00MB\n",
        shows_commands ? "+ wrk -s " + script + " http://h/\n" : "", latency, rate, rate);
  };
  for (int run = 0; run < 5; ++run) {
    // With its commands, one file may hold all of a side's runs.
    const std::string file = shows_commands ? "/all" : fmt::format("/{}", run);
    for (const auto& [side, rate] : {std::pair("base", 600), std::pair("head", 150)}) {
      box.write(side + file, (shows_commands && run > 0 ? box.read(side + file) : "") +
                                 report("get", 2000) + report("delete", 1200) +
                                 report("put", rate));
    }
  }
  CHECK(box.gate("judge base head").status == 1);

  // wrk2 prints zeros where it has recorded no latency.
  std::string lacking;
  std::string whole;
  for (int run = 0; run < 5; ++run) {
    lacking += report("get", 2000, "0.00");
    whole += report("get", 2000);
  }
  box.write("lacking", lacking);
  box.write("whole", whole);
  CHECK(box.gate("judge lacking whole").status == 0);
}

TEST_CASE("a failed row is one error and a skipped one is said to be skipped") {
  const Sandbox box;
  const std::string kept = go_lines("Kept", "1 ns/op") + "--- SKIP: BenchmarkNever\n";
  const Ran ran =
      judge_texts(box, kept + go_lines("A", "1 ns/op 8 B/op") + go_lines("B", "1 ns/op"),
                  kept + "--- FAIL: BenchmarkA\n--- SKIP: BenchmarkB\n");
  CHECK(ran.status == 2);
  CHECK(ran.result("BenchmarkA", "time")["error"]["side"] == "head");
  CHECK(ran.verdict("BenchmarkB", "time") == "removed");
  CHECK(ran.result("BenchmarkNever", "time")["skipped"] == true);
  CHECK(ran.report["results"].size() == 4);
  CHECK_THAT(ran.out, has("It was skipped on head"));
  box.write("saved.json", ran.report.toStyledString());
  CHECK(box.perfgate("report saved.json").out == ran.out);

  CHECK(judge_texts(box, "--- SKIP: BenchmarkA\n", "--- SKIP: BenchmarkA\n").status == 2);
  CHECK(
      judge_texts(box, kept + go_lines("A", "1 ns/op"), kept + go_lines("A", "NaN ns/op")).status ==
      2);
}

TEST_CASE("a context that one side does not give is no other benchmark") {
  const Sandbox box;
  const Ran ran =
      judge_texts(box, "pkg: x\n" + go_lines("A", "1 ns/op") + "PASS\n", go_lines("A", "2 ns/op"));
  CHECK(ran.verdict("BenchmarkA", "time") == "regressed");
  CHECK_THAT(ran.warnings(), has("lacks the harness's last line"));
}

TEST_CASE("two programs in a folder are not pooled") {
  const Sandbox box;
  const auto write = [&](const char* side, const char* program, int time) {
    box.write(
        fs::path(side) / program,
        fmt::format(
            R"({{"context": {{"executable": "{}/{}"}}, "benchmarks": [{{"name": "B", "real_time": {}, "cpu_time": 1}}]}})",
            side, program, time));
  };
  write("base", "a", 1);
  write("base", "b", 100);
  write("head", "a", 2);
  write("head", "b", 100);
  CHECK(box.gate("judge base head --policy threshold-only").verdict("B [a]", "real_time") ==
        "regressed");
}

TEST_CASE("sides in different dimensions are an error") {
  const Sandbox box;
  const Ran ran = judge_texts(box, R"([{"name": "a", "unit": "ms", "value": 1}])",
                              R"([{"name": "a", "unit": "ops/s", "value": 1}])");
  CHECK(ran.status == 2);
  CHECK(ran.result("a", "value")["error"]["kind"] == "unmeasurable");
}

TEST_CASE("a rename joins an old name to a new one and can hide nothing") {
  const Sandbox box;
  box.write("perfgate.toml", "[rename]\nBenchmarkOld = 'BenchmarkNew'\n");
  const Ran joined = judge_texts(box, go_lines("Old", "1 ns/op"), go_lines("New", "2 ns/op"));
  CHECK(joined.verdict("BenchmarkNew", "time") == "regressed");
  CHECK_THAT(joined.out, has("Base calls it 'BenchmarkOld'"));

  const Ran both = judge_texts(box, go_lines("Old", "1 ns/op"),
                               go_lines("Old", "2 ns/op") + go_lines("New", "1 ns/op"));
  CHECK(both.verdict("BenchmarkOld", "time") == "regressed");
  CHECK(both.verdict("BenchmarkNew", "time") == "added");

  box.write("perfgate.toml", "[rename]\na = 'b'\nb = 'a'\n");
  CHECK_THAT(box.gate("judge base head").err, has("perfgate.toml:2: 'b' stands twice"));
}

TEST_CASE("a renamed benchmark of the config is not removed") {
  const Sandbox box;
  box.write("n", "10\n");
  box.commit_change("perfgate.toml", scored_benchmark("old", "cat n"),
                    scored_benchmark("a", "cat n") + "[rename]\nold = 'a'\n");
  CHECK(box.gate().report["results"].size() == 1);
}

TEST_CASE("files from different machines get a warning") {
  const Sandbox box;
  const std::string lines = go_lines("A-8", "1 ns/op");
  CHECK(judge_texts(box, "cpu: Fast\n" + lines, "cpu: Fast\n" + lines).warnings().empty());
  CHECK_THAT(judge_texts(box, "cpu: Fast\n" + lines, "cpu: Slow\n" + lines).warnings(),
             has("different machines") && has("'Slow' on head"));

  const Ran ran = judge_texts(box, lines, go_lines("A-16", "2 ns/op"));
  CHECK(ran.verdict("BenchmarkA-16", "time") == "regressed");
  CHECK_THAT(ran.warnings(), has("GOMAXPROCS"));
  // Under -cpu, the number is all that tells results apart.
  CHECK(judge_texts(box, lines + go_lines("A-2", "9 ns/op"), go_lines("A-16", "2 ns/op"))
            .verdict("BenchmarkA-16", "time") == "added");
}

TEST_CASE("benchview's first row is a warm-up unless the policy says otherwise") {
  const Sandbox box;
  box.sh(R"(mkdir base head; for side in base head; do for name in A B; do
              printf "default,tp,$name,%s\n" 900 10 10 10 >$side/throughput-$name.csv; done; done)");
  for (const char* const sides : {"base head", "base/*A.csv head/*A.csv"}) {
    const Json::Value side = box.gate(std::string("judge ") + sides).result("A", "time")["head"];
    CHECK(side["n"] == 3);
    CHECK(side["dropped"][0] == 0.9);
  }
  box.write("perfgate.toml", "[policy]\ndrop_first = 0\n");
  CHECK(box.gate("judge base head").result("A", "time")["head"]["n"] == 4);
}

}  // namespace perfgate::testing
