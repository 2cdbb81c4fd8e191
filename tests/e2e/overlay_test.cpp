#include <fmt/format.h>

#include <map>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// A Go package whose benchmarks report a count of work as their time.
struct GoPackage : Sandbox {
  explicit GoPackage(const std::string& build_keys = "", const std::string& policy = "") {
    environment["GOCACHE"] = PERFGATE_BUILD_DIR "/go-cache";
    write("go.mod", "module tiny\ngo 1.18\n");
    write("a.go", "package tiny\nfunc Cost(n int) float64 { return float64(1 * n) }\n");
    write("bench_test.go", header + benchmark("A", "Cost(100)") + benchmark("B", "Cost(7)"));
    write("perfgate.toml", "[build]\n" + build_keys +
                               "\n[[benchmark]]\nname = 'go'\nharness = 'go'\npackages = './...'\n"
                               "[policy]\nruns = 2\nmethod = 'threshold'\nlayout = 'as-built'\n" +
                               policy);
    commit();
  }

  static std::string benchmark(const std::string& name, const std::string& cost) {
    return fmt::format("func Benchmark{}(b *testing.B) {{ b.ReportMetric({}, \"ns/op\") }}\n", name,
                       cost);
  }

  [[nodiscard]] bool has_go() const { return try_sh("go version").status == 0; }
  void triple_the_cost() const { sh("sed -i 's/1 \\* n/3 * n/' a.go"); }
  void add_a_function() const { sh("echo 'func New() float64 { return 5 }' >>a.go"); }
  void append(const std::string& text) const {
    write("bench_test.go", read("bench_test.go") + text);
  }
  [[nodiscard]] Ran gate_the_edits(const std::string& flags = "") const {
    return gate("compare HEAD " + flags);
  }

  const std::string header = "package tiny\nimport \"testing\"\n";
};

double change_in(const Ran& ran, const std::string& benchmark) {
  return ran.result(benchmark, "time")["change"].asDouble();
}

}  // namespace

TEST_CASE("a shorter loop hides no loss, and a longer one fails nothing") {
  const GoPackage box;
  if (!box.has_go()) return skip("it needs Go");
  box.sh("sed -i 's/100/900/' bench_test.go");
  const Ran longer = box.gate_the_edits();
  CHECK(longer.status == 0);
  CHECK_THAT(longer.out, has("Both sides ran head's 'bench_test.go'"));
  CHECK(longer.warnings().empty());

  box.sh("sed -i 's/900/10/' bench_test.go");
  box.triple_the_cost();
  CHECK_THAT(change_in(box.gate_the_edits(), "go/BenchmarkA"), near(2));

  box.sh("sed -i '1a overlay = []' perfgate.toml");
  const Ran off = box.gate_the_edits();
  CHECK_THAT(change_in(off, "go/BenchmarkA"), near(-0.7));
  CHECK_THAT(off.warnings(), has("turns the overlay off"));
}

TEST_CASE("a function and its benchmark are added, and the rest is still compared") {
  const GoPackage box(GENERATE("", "overlay = ['*_test.go']"), "on_warning = 'fail'\n");
  if (!box.has_go()) return skip("it needs Go");
  box.add_a_function();
  box.append(GoPackage::benchmark("New", "New()"));
  const Ran harmless = box.gate_the_edits();
  INFO(harmless.text());
  CHECK(harmless.status == 0);
  CHECK(harmless.verdict("go/BenchmarkNew", "time") == "added");
  CHECK_THAT(harmless.out, has("each side's own 'bench_test.go'"));

  box.triple_the_cost();
  CHECK(box.gate_the_edits().status == 1);
  box.sh("sed -i 's/100/10/' bench_test.go");
  const Ran shortened = box.gate_the_edits();
  CHECK_THAT(change_in(shortened, "go/BenchmarkA"), near(2));
  CHECK_THAT(shortened.out, has("got the numbers that the change edits"));
}

TEST_CASE("a file that base cannot build does not keep another from being shared") {
  const GoPackage box;
  if (!box.has_go()) return skip("it needs Go");
  box.add_a_function();
  box.triple_the_cost();
  box.write("new_test.go", box.header + GoPackage::benchmark("New", "New()"));
  box.sh("sed -i 's/100/10/' bench_test.go");
  const Ran ran = box.gate_the_edits();
  CHECK_THAT(change_in(ran, "go/BenchmarkA"), near(2));
  CHECK(ran.verdict("go/BenchmarkNew", "time") == "added");
}

TEST_CASE("a benchmark that head deletes is removed, in one shard alone") {
  const GoPackage box("", "on_removed = 'fail'\n");
  if (!box.has_go()) return skip("it needs Go");
  box.sh("sed -i '/BenchmarkB/d' bench_test.go");
  const Ran ran = box.gate_the_edits();
  CHECK(ran.status == 1);
  CHECK(ran.verdict("go/BenchmarkB", "time") == "removed");
  CHECK_THAT(box.gate_the_edits("--shard 1/2").out, has("BenchmarkB"));
  CHECK_THAT(box.gate_the_edits("--shard 2/2").out, !has("BenchmarkB"));

  box.sh(
      "git checkout bench_test.go; sed -i 's/BenchmarkB/BenchmarkC/' bench_test.go; "
      "printf '[rename]\\n\"go/BenchmarkB\" = \"go/BenchmarkC\"\\n' >>perfgate.toml");
  CHECK(box.gate_the_edits().status == 0);
}

TEST_CASE("a case that fails on base with head's source is compared on base's own") {
  const GoPackage box;
  if (!box.has_go()) return skip("it needs Go");
  box.write(
      "a.go",
      "package tiny\nfunc Cost(n int) float64 { if n < 0 { panic(n) }; return float64(n) }\n");
  box.commit();
  box.write("a.go",
            "package tiny\nfunc Cost(n int) float64 { if n < 0 { n *= -2 }; return float64(n) }\n");
  box.sh("sed -i 's/(7)/(-7)/; s/100/900/' bench_test.go");
  const Ran ran = box.gate_the_edits();
  CHECK_THAT(change_in(ran, "go/BenchmarkB"), near(1));
  CHECK(ran.verdict("go/BenchmarkA", "time") == "ok");
}

TEST_CASE("a new case that never ends on base is added") {
  const GoPackage box;
  if (!box.has_go()) return skip("it needs Go");
  box.write("b.go", "package tiny\nfunc Fixed() float64 { for {} }\n");
  box.commit();
  box.write("b.go", "package tiny\nfunc Fixed() float64 { return 1 }\n");
  box.append(GoPackage::benchmark("Fixed", "Fixed()"));
  const Ran ran = box.gate_the_edits();
  CHECK(ran.status == 0);
  CHECK(ran.verdict("go/BenchmarkFixed", "time") == "added");
}

TEST_CASE("a source that the change moves is shared under its old name") {
  const Sandbox box;
  box.write("perfgate.toml", "[build]\ncommand = 'cp $(cat list) run'\noverlay = ['bench']\n" +
                                 scored_benchmark("a", "sh run"));
  box.write("bench/old.sh", "echo $((100 * $(cat n)))");
  box.sh("echo bench/old.sh >list; echo 1 >n");
  box.commit();
  box.sh(
      "sed s/100/10/ bench/old.sh >bench/new.sh; rm bench/old.sh; echo bench/new.sh >list; echo 10 "
      ">n");
  CHECK(box.gate("compare HEAD").result("a", "score")["base"]["median"] == 10.0);
}

TEST_CASE("with base's policy, a new overlay counts only if base cannot be built without it") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat n"));
  box.write("n", "10\n");
  box.commit();
  box.sh("echo 20 >n; printf '[build]\\noverlay = [\"n\"]\\n' >>perfgate.toml");
  CHECK(box.gate("compare HEAD --policy-from base").status == 1);

  box.sh(
      "touch input; sed -i s/\\\"n\\\"/\\\"input\\\"/ perfgate.toml; echo 'command = \"cat "
      "input\"' >>perfgate.toml");
  const Ran ran = box.gate("compare HEAD --policy-from base");
  CHECK(ran.verdict("a", "score") == "regressed");
  CHECK_THAT(ran.warnings(), has("The overlay 'input' is new"));
}

TEST_CASE("a build that fails with the overlay is tried on base's own files") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[build]\ncommand = 'sh bench/check'\nincremental = true\noverlay = ['bench']\n" +
                scored_benchmark("a", "cat n"));
  box.write("bench/check", "");
  box.write("n", "10\n");
  box.commit();
  box.sh("echo 20 >n; touch feature; echo 'test -e feature' >bench/check");
  CHECK(box.gate("compare HEAD").verdict("a", "score") == "regressed");
}

}  // namespace perfgate::testing
