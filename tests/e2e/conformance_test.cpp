// One table of behaviours, run through every driver with its real harness.
//
// Each side has a file behaviours.tsv, and each harness has a program that acts it out. A row has a
// name, an action, the seconds of a call, the seconds that the first call or the set-up adds, and a
// period, after which one call costs as much as seven periods. The times are scripted where the
// harness lets them be, except in a sleep or a thread.

#include <fmt/format.h>

#include <set>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

struct Acting {
  std::string action;
  double cost = 1e-4;
  double first = 0;
  int period = 0;
};

struct ConformanceRow {
  std::string name;
  Acting base;
  Acting head;
  std::string verdict;  // As a plain run of each side shows it.
};

// In the order in which they run.
std::vector<ConformanceRow> conformance_rows() {
  constexpr double usual = 1e-4;
  constexpr double slow = 8e-4;
  constexpr double lazy = 0.03;
  return {
      {"steady", {}, {}, "ok"},
      {"slower", {}, {"", slow}, "regressed"},
      {"lazy_on_both", {"", usual, lazy}, {"", slow, lazy}, "regressed"},
      {"lazy_on_head", {}, {"", usual, lazy}, "ok"},
      {"lazy_on_base", {"", usual, lazy}, {"", slow}, "regressed"},
      {"periodic", {}, {"", usual, 0, 2000}, "regressed"},
      {"fills", {"fill"}, {"fill"}, "ok"},
      {"uses_what_is_filled", {"use"}, {"use", slow}, "regressed"},
      {"needs_what_is_filled", {"need"}, {"need"}, "ok"},
      {"fixed_count", {"fixed"}, {"fixed", slow}, "regressed"},
      {"costly_set_up", {"set-up"}, {"set-up", usual, 0.01}, "ok"},
      {"sleeps", {"sleep", 1e-5}, {"sleep", 0.01}, "regressed"},
      {"has_a_thread", {"thread", 1e-5}, {"thread", 0.01}, "regressed"},
      {"skips", {"skip"}, {"skip"}, "skipped"},
      {"chatters", {"chatter"}, {"chatter", slow}, "regressed"},
      {"odd_(a+b)*[1]{output}%41'q'", {}, {"", slow}, "regressed"},
      {"fails_on_head", {}, {"clash"}, "error"},
  };
}

struct Driver {
  std::string harness;
  std::string keys;  // Of its benchmark, and any further tables.
  // Writes its project, or returns false if a tool is missing.
  std::function<bool(Sandbox&)> set_up;
  std::string plain_run;        // Writes its results to "$1".
  std::set<std::string> lacks;  // Actions that the harness has no way to take.
};

void copy_source(const Sandbox& box, const std::string& file, const std::string& to) {
  box.write(to, read_file(PERFGATE_SOURCE_DIR "/tests/conformance/" + file));
}

Driver compiled_column(const std::string& harness, const std::string& name,
                       const std::string& arguments, const std::string& plain,
                       std::set<std::string> lacks) {
  const std::string program = PERFGATE_TEST_PROGRAMS "/" + name;
  return {
      harness,
      fmt::format("command = \"./bench{}\"\n[build]\ncommand = 'cp {} bench'", arguments, program),
      [=](Sandbox& /*box*/) { return fs::exists(program); }, program + arguments + plain,
      std::move(lacks)};
}

bool set_up_jmh(Sandbox& box) {
  std::vector<std::string> names;
  for (const ConformanceRow& row : conformance_rows()) {
    if (!std::set<std::string>{"use", "need", "fixed", "skip"}.contains(row.head.action))
      names.push_back(row.name);
  }
  copy_source(box, "Behaviours.java", "Behaviours.java");
  box.write("Behaviours.java",
            replace_all(box.read("Behaviours.java"), "NAMES", join(names, "\", \"")));
  return !(box.environment["JMH_CLASSPATH"] = variable("JMH_CLASSPATH")).empty();
}

Driver column_of(const std::string& harness) {
  const std::string compile_java =
      R"(javac -cp "$JMH_CLASSPATH" -processor org.openjdk.jmh.generators.BenchmarkProcessor -d classes *.java)";
  const std::string jmh = R"(java -cp "classes:$JMH_CLASSPATH" org.openjdk.jmh.Main)";
  const std::vector<Driver> columns{
      compiled_column("google-benchmark", "google_program", "", " --benchmark_out=$1", {"skip"}),
      compiled_column("catch2", "catch2_program",
                      " '[behaviour]' --benchmark-samples 20 --benchmark-warmup-time 5",
                      " --order decl -r xml -o $1", {"skip", "fixed"}),
      {"go",
       "packages = '.'",
       [](Sandbox& box) {
         box.use_callers_tools();
         box.write("go.mod", "module x\n");
         copy_source(box, "behaviours_test.go", "x_test.go");
         return box.try_sh("go version").status == 0;
       },
       "go test -v -bench . >$1",
       {"fixed"}},
      {"pytest-benchmark", "command = 'python3 -m pytest -s'",
       [](Sandbox& box) {
         copy_source(box, "test_behaviours.py", "test_x.py");
         return box.try_sh("python3 -c 'import pytest_benchmark'").status == 0;
       },
       "python3 -m pytest --benchmark-json=$1 && : ; sed -i 's/\"data\"/\"x\"/; "
       "s/\"median\"/\"y\"/' $1"},
      {"vitest",
       "command = 'node_modules/.bin/vitest bench'\n[build]\ncommand = 'npm install --no-save'",
       [](Sandbox& box) {
         box.write("package.json",
                   read_file(PERFGATE_SOURCE_DIR "/examples/node/project/package.json"));
         copy_source(box, "behaviours.bench.mjs", "x.bench.mjs");
         return box.offer_vitest();
       },
       "npm install --no-save && npx vitest bench --run --outputJson $1"},
      {"criterion",
       "command = 'cargo bench'\n[build]\ncommand = 'cargo bench --no-run'",
       [](Sandbox& box) {
         box.write("Cargo.toml",
                   read_file(PERFGATE_SOURCE_DIR "/examples/rust/project/Cargo.toml"));
         box.write("src/lib.rs", "");
         copy_source(box, "behaviours.rs", "benches/tally.rs");
         return box.offer_criterion();
       },
       "cargo bench --bench tally -- --noplot >$1 2>&1",
       {"skip", "fixed"}},
      {"jmh",
       fmt::format("command = '{}'\n[build]\ncommand = '{}'", jmh, compile_java),
       set_up_jmh,
       fmt::format("{} && {} -f 1 -wi 1 -i 1 -w 1 -r 3 -rf json -rff $1", compile_java, jmh),
       {"use", "need", "fixed", "skip"}},
  };
  return *std::ranges::find(columns, harness, &Driver::harness);
}

// Returns the rows that the harness can act out, or none if it is not installed.
std::vector<ConformanceRow> commit_behaviours(Sandbox& box, const Driver& column) {
  if (!column.set_up(box)) {
    skip("it needs " + column.harness);
    return {};
  }
  std::vector<ConformanceRow> rows = conformance_rows();
  std::erase_if(rows,
                [&](const ConformanceRow& row) { return column.lacks.contains(row.head.action); });
  const auto table = [&](Acting ConformanceRow::*side) {
    std::string text;
    for (const ConformanceRow& row : rows) {
      const auto& [action, cost, first, period] = row.*side;
      text += fmt::format("{}\t{}\t{}\t{}\t{}\n", row.name, action, cost, first, period);
    }
    return text;
  };
  box.write(
      "perfgate.toml",
      fmt::format(
          "[[benchmark]]\nname = 'm'\nharness = '{}'\n{}\n[policy]\nthreshold = '100%'\nruns = 3\n"
          "method = 'threshold'\nlayout = 'as-built'\n",
          column.harness, column.keys));
  box.commit_change("behaviours.tsv", table(&ConformanceRow::base), table(&ConformanceRow::head));
  return rows;
}

// The verdict on its time. One that failed may have no result on head.
std::string verdict_on(const ConformanceRow& row, const Json::Value& report) {
  for (const Json::Value& result : report["results"]) {
    if (result["benchmark"].asString().find(row.name) != std::string::npos &&
        result["metric"].asString().ends_with("time") && result["metric"] != "cpu_time")
      return result["skipped"].asBool() ? "skipped" : result["verdict"].asString();
  }
  return "none";
}

void check_conformance(const std::string& harness) {
  Sandbox box;
  const auto rows = commit_behaviours(box, column_of(harness));
  if (rows.empty()) return;
  const Ran ran = box.gate();
  INFO(ran.text());
  for (const ConformanceRow& row : rows) {
    CAPTURE(row.name);
    CHECK(verdict_on(row, ran.report) == row.verdict);
  }
  CHECK(ran.warnings().empty());
  CHECK(std::any_of(ran.report["results"].begin(), ran.report["results"].end(),
                    [](const Json::Value& result) {
                      return result["schedule_reason"].asString().ends_with("short turns");
                    }));
}

}  // namespace

TEST_CASE("Google Benchmark's driver conforms", "[conformance]") {
  check_conformance("google-benchmark");
}

TEST_CASE("Catch2's driver conforms", "[conformance]") {
  check_conformance("catch2");
}

TEST_CASE("Go's driver conforms", "[conformance]") {
  check_conformance("go");
}

TEST_CASE("pytest-benchmark's driver conforms", "[conformance]") {
  check_conformance("pytest-benchmark");
}

TEST_CASE("Vitest's driver conforms", "[conformance]") {
  check_conformance("vitest");
}

TEST_CASE("Criterion's driver conforms", "[conformance]") {
  check_conformance("criterion");
}

TEST_CASE("JMH's driver conforms", "[conformance]") {
  check_conformance("jmh");
}

// This tests the table and not perfgate's drivers, and takes minutes.
TEST_CASE("the table of behaviours has the verdicts of plain runs", "[.][plain]") {
  Sandbox box;
  const Driver column = column_of(GENERATE("google-benchmark", "catch2", "go", "pytest-benchmark",
                                           "vitest", "criterion", "jmh"));
  const auto rows = commit_behaviours(box, column);
  if (rows.empty()) return;
  const Ran plain = box.try_sh("run() { " + column.plain_run +
                               "; }; run $OUT/head; git checkout -q HEAD~1; run $OUT/base");
  const Ran ran = box.gate("judge $OUT/base $OUT/head");
  INFO(plain.text() + ran.text());
  for (const ConformanceRow& row : rows) {
    CAPTURE(column.harness, row.name);
    const std::string verdict = verdict_on(row, ran.report);
    const bool has_no_figure = row.verdict == "error" || row.verdict == "skipped";
    CHECK((has_no_figure ? verdict != "ok" && verdict != "regressed" : verdict == row.verdict));
  }
}

}  // namespace perfgate::testing
