#include <fmt/format.h>
#include <re2/re2.h>

#include "model/side.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

std::string go_block(const std::string& heading, const std::string& figures,
                     const std::string& name = "A") {
  std::string text = heading + "\n";
  for (int i = 0; i < 5; ++i) text += fmt::format("Benchmark{} 100 {}\n", name, figures);
  return text;
}

std::string sorts(const std::vector<int>& times) {
  std::string text;
  for (const int time : times) text += fmt::format("sort time:   [1 ns {} ms 9 s]\n", time);
  return text;
}

std::string peaks(int first, int second, int status = 0) {
  const auto result = [&](const char* name, int megabytes) {
    return fmt::format(
        R"({{"command": "{}", "times": [1], "exit_codes": [{}], "memory_usage_byte": [{}e6]}})",
        name, status, megabytes);
  };
  return fmt::format(R"({{"results": [{}, {}]}})", result("first", first),
                     result("second", second));
}

// The benchmark prints the file "results", which head changes.
Ran compare_outputs(const Sandbox& box, const Sides<std::string>& texts,
                    const std::string& keys = "") {
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'b'\ncommand = 'cat results'\nformat = 'auto'\n" + keys +
                "\n[policy]\nruns = 3\nmethod = 'threshold'\n");
  for (const Side side : both_sides) {
    box.write("results", texts[side]);
    box.write("side", name_of(side));
    box.commit();
  }
  return box.gate("compare HEAD~1 HEAD --measure-all");
}

}  // namespace

TEST_CASE("judge and compare agree on what cannot be paired or was not read") {
  struct Case {
    Sides<std::string> texts;
    int status;
    std::string words;
  };
  const std::string sheet = "benchmark;metric;value;unit\nt;time;";
  const std::string stray = "BM_a   10 ns   10 ns   500\n";
  const std::string details = "a::b\n  D1mr:     5|N/A  (*********)\n";
  const Case each = GENERATE_COPY(
      Case{{sorts({10, 40}), sorts({1, 40, 40})}, 2, "2 benchmarks on base and 3 on head"},
      Case{{sorts({10, 40}), sorts({10, 80})}, 1, "paired in their order"},
      Case{{sorts({1}) + stray, sorts({1}) + stray}, 2, "[unread-result]"},
      Case{{sorts({1}) + stray, sorts({9}) + stray}, 1, "[unread-result]"},
      Case{{sorts({1}) + go_block("", "1 ns/op"), sorts({1}) + go_block("", "9 ns/op")},
           1,
           "BenchmarkA"},
      Case{{go_block("mode: a", "10 ns/op") + go_block("mode: b", "90 ns/op") +
                go_block("mode: c", "90 ns/op"),
            go_block("mode: a", "20 ns/op") + go_block("mode: b", "90 ns/op") +
                go_block("mode: c", "90 ns/op")},
           1,
           "mode=a"},
      Case{
          {go_block("", "90 ns/op") + go_block("", "90 ns/op") + go_block("tags: fast", "10 ns/op"),
           go_block("", "90 ns/op") + go_block("", "90 ns/op") +
               go_block("tags: fast", "20 ns/op")},
          1,
          "tags=fast"},
      Case{{go_block("date: 1", "10 ns/op") + go_block("date: 2", "10 ns/op"),
            go_block("date: 3", "10 ns/op") + go_block("date: 4", "10 ns/op")},
           0,
           "were pooled"},
      Case{{go_block("", "9 ns/op 0 B/op 0 allocs/op"), go_block("", "9 ns/op 3 B/op 0 allocs/op")},
           0,
           "min_change"},
      Case{
          {go_block("", "9 ns/op 0 B/op 0 allocs/op"), go_block("", "9 ns/op 30 B/op 0 allocs/op")},
          1,
          "B/op"},
      Case{{go_block("", "9 ns/op 1 errors/s"), go_block("", "9 ns/op 9 errors/s")}, 1, "errors/s"},
      Case{{"test a ... bench: 1 ns/iter (+/- 0)\n", "test a ... bench: 2 ns/iter (+/- 0)\n"},
           0,
           "min_change"},
      Case{{sheet + "990;ms\n", sheet + "9.900;ms\n"}, 2, "not 9900"},
      Case{{sheet + "990,5;ms\n", sheet + "9.900;ms\nu;time;0,5;ms\n"}, 1, "+899.5%"},
      Case{{sheet + "9.900;ms\n", sheet + "9.910;ms\n"}, 0, "9.910 ms"},
      Case{{go_block("goarch: a\ncpu: x", "10 ns/op") + go_block("goarch: b\ncpu: y", "10 ns/op"),
            go_block("goarch: a\ncpu: z", "20 ns/op") + go_block("goarch: b\ncpu: y", "10 ns/op")},
           1,
           "goarch=a"},
      Case{{details, details}, 2, "nothing was gated"},
      Case{{peaks(50, 60), peaks(50, 50)}, 0, "an earlier one used more"},
      Case{{peaks(50, 50), peaks(50, 90)}, 1, "may be larger"},
      Case{{peaks(50, 60, 1), peaks(50, 60, 1)}, 2, "exit_status = [0, 1]"});
  INFO(each.texts.head);
  const Sandbox box;
  for (const Side side : both_sides) box.write("old/" + name_of(side), each.texts[side]);
  for (const Ran& ran : {box.gate("judge old/base old/head --policy threshold-only"),
                         compare_outputs(box, each.texts)}) {
    CHECK(ran.status == each.status);
    CHECK_THAT(ran.text(), has(each.words));
  }
}

TEST_CASE("each way past a refusal of results works") {
  const Sandbox box;
  const std::string text = peaks(50, 60, 1) + "\nBM_a   10 ns   10 ns   500\n";
  box.write("a", text);
  box.write("b", text);
  const std::string judge = "judge a b --policy threshold-only ";
  CHECK(box.gate(judge + "--exit-status 1").status == 2);
  CHECK(box.gate(judge + "--allow unread-result").status == 2);
  CHECK(box.gate(judge + "--exit-status 1 --allow unread-result").status == 0);
  CHECK_THAT(box.perfgate(judge + "--allow unread").text(), has("--allow cannot be 'unread'"));
  CHECK(compare_outputs(box, {text, text}, "exit_status = [0, 1]\nallow = ['unread-result']")
            .status == 0);

  box.write("a", sorts({1}));
  box.write("b", sorts({1, 2}));
  CHECK(box.gate(judge + "--accept sort").status == 0);
}

TEST_CASE("a folder's files may be parts of a run, and other renderings of them") {
  const Sandbox box;
  for (const Side side : both_sides) {
    const std::string folder = name_of(side) + "/";
    const std::string slower = side == Side::head ? "13 ns/op" : "10 ns/op";
    box.write(folder + "first.txt",
              go_block("", "50 ns/op", "P") + go_block("", "50 ns/op", "Both"));
    box.write(folder + "first.log", "BenchmarkP 100 50 ns/op\n");
    box.write(folder + "first.md", "| P | 50 ns |\n");
    box.write(folder + "none.txt", "PASS\nok  \tx/none\t0.1s\n");
    box.write(folder + "index.html", "<p>");
    box.write(folder + "sub/second.txt",
              go_block("", slower, "Q") + go_block("", "9 ns/op", "Both"));
  }
  const Ran ran = box.gate("judge base head");
  CHECK(ran.verdict("BenchmarkQ", "time") == "regressed");
  CHECK(ran.result("BenchmarkP", "time")["head"]["n"] == 5);
  CHECK_THAT(ran.result("BenchmarkBoth [file=sub/second]", "time")["head"]["max"].asDouble(),
             near(9e-9));
  CHECK(ran.warnings().empty());

  const auto [file, text] =
      GENERATE(table<std::string, std::string>({{"r.txt", "Killed\n"},
                                                {"first.out", "BM_a   10 ns   10 ns   500\n"},
                                                {"R-report-github.md", "| Method | Mean |\n"}}));
  box.write("head/" + file, text);
  CHECK_THAT(box.gate("judge base head --accept BenchmarkQ").text(),
             has(file + ":1") && has("ERROR"));
}

TEST_CASE("runs with random names stay runs, even if one name is on both sides") {
  const Sandbox box;
  for (const std::string name : {"xq", "kp", "same"})
    box.write("base/" + name, "BenchmarkA 1 10 ns/op\n");
  for (const std::string name : {"wz", "mt", "same"})
    box.write("head/" + name, "BenchmarkA 1 20 ns/op\n");
  const Ran ran = box.gate("judge base head");
  CHECK(ran.verdict("BenchmarkA", "time") == "regressed");
  CHECK_THAT(ran.out, has("taken for runs"));
}

TEST_CASE("Criterion's own folder is read, under judge and as {output}") {
  const Sandbox box;
  box.write(
      "perfgate.toml",
      "[[benchmark]]\nname = 'b'\ncommand = 'cp -r criterion {output}'\nformat = 'criterion'\n"
      "[policy]\nruns = 4\n");
  for (const Side side : both_sides) {
    for (const std::string baseline : {"base", "new"}) {
      const std::string folder = "criterion/g/f/" + baseline;
      box.write(folder + "/benchmark.json", R"({"full_id": "g/f"})");
      box.write(folder + "/sample.json", R"({"iters": [1], "times": [900]})");
    }
    const int time = side == Side::head ? 20 : 10;
    box.write(
        "criterion/g/f/new/sample.json",
        fmt::format(R"({{"iters": [1, 2, 4], "times": [{}, {}, {}]}})", time, 2 * time, 4 * time));
    box.write("criterion/g/f/change/estimates.json", R"({"mean": {"point_estimate": 1}})");
    box.sh("cp -r criterion $OUT/" + name_of(side));
    box.commit();
  }
  CHECK_THAT(box.gate("judge $OUT/base $OUT/head").result("g/f", "time")["change"].asDouble(),
             near(1));
  CHECK(box.gate().verdict("b/g/f", "time") == "regressed");
}

TEST_CASE("the shared cases of misread results have their right outcomes") {
  const auto folder = reference_folder("cases");
  if (!folder) return;
  const Sandbox box;
  const auto lines = split(trim(read_file(*folder / "expected.tsv")), '\n');
  REQUIRE(lines.size() > 1);
  for (const std::string& line : std::span(lines).subspan(1)) {
    const auto row = split(line, '\t');  // Case, arguments, statuses, what it has and lacks.
    INFO(line);
    box.sh(fmt::format("rm -rf ./*; cp -r '{}'/. .", (*folder / row.at(0)).string()));
    const Ran ran = box.perfgate("judge " + row.at(1));
    INFO(ran.text());
    CHECK_THAT(row.at(2), has(std::to_string(ran.status)));
    CHECK(RE2::PartialMatch(ran.text(), row.at(3)));
    CHECK((row.at(4).empty() || !RE2::PartialMatch(ran.text(), row.at(4))));
  }
}

}  // namespace perfgate::testing
