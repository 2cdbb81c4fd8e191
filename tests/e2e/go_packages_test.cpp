#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Its benchmark reports the time that the package's file `cost` holds.
void write_package(const Sandbox& box, const fs::path& folder, const std::string& cost,
                   const std::string& name = "BenchmarkX") {
  box.write(folder / "cost", cost);
  box.write(folder / "x_test.go", "package x\nimport (\"os\"; \"testing\"; \"time\")\nfunc " +
                                      name +
                                      "(b *testing.B) {\n  cost, err := os.ReadFile(\"cost\")\n"
                                      "  if err != nil { b.Fatal(err) }\n"
                                      "  time.Sleep(time.Duration(b.N) * 10 * time.Millisecond)\n"
                                      "  b.ReportMetric(float64(cost[0]-'0'), \"ns/op\")\n}\n");
}

bool begin_a_module(Sandbox& box, const std::string& keys = "") {
  box.use_callers_tools();
  if (box.try_sh("go version").status != 0) {
    skip("it needs go");
    return false;
  }
  box.write("go.mod", "module x\n");
  box.write("perfgate.toml", "[[benchmark]]\nname = 'go'\nharness = 'go'\npackages = './...'\n" +
                                 keys +
                                 "\n[policy]\nruns = 2\nmethod = 'threshold'\n"
                                 "[[policy.rule]]\nmetric = '*/op'\naction = 'ignore'\n");
  return true;
}

}  // namespace

TEST_CASE("every Go package with benchmarks is built and run in its own folder") {
  Sandbox box;
  if (!begin_a_module(box,
                      "setup = 'echo >>$OUT/setups'\n[rename]\n"
                      "'go/renamed/BenchmarkOld' = 'go/renamed/BenchmarkX'\n[build]\noverlay = []"))
    return;
  for (const char* const folder : {".", "deep/er", "gone", "breaks"})
    write_package(box, folder, "1");
  write_package(box, "renamed", "1", "BenchmarkOld");
  box.write("plain/x.go", "package x\n");
  box.write("tagged/x.go", "package x\n");
  box.write("tagged/x_test.go", "//go:build never\n\npackage x\nfunc BenchmarkX() {}\n");
  box.commit();
  box.sh("rm -r gone; echo nonsense >>breaks/x_test.go");
  for (const char* const folder : {"deep/er", "new", "renamed"}) write_package(box, folder, "2");
  box.commit();

  const Ran ran = box.gate();
  INFO(ran.text());
  CHECK(ran.verdict("go/BenchmarkX", "time") == "ok");
  CHECK(ran.verdict("go/deep/er/BenchmarkX", "time") == "regressed");
  CHECK(ran.verdict("go/renamed/BenchmarkX", "time") == "regressed");
  CHECK(ran.verdict("go/gone/BenchmarkX", "time") == "removed");
  CHECK(ran.verdict("go/new/BenchmarkX", "time") == "added");
  CHECK(ran.verdict("go/breaks", "all") == "error");
  CHECK_THAT(ran.text(), has("x_test.go") && !has("plain") && !has("tagged"));
  CHECK(ran.report["warning_kinds"].size() == 1);
  CHECK(ran.report["warning_kinds"][0] == "removed-benchmark");
  CHECK(box.lines_in(box.outside() / "setups") == 2);
}

TEST_CASE("excluded Go packages are not built, and excluded benchmarks never run") {
  Sandbox box;
  if (!begin_a_module(box, "exclude = ['BenchmarkHangs', 'broken/*']")) return;
  box.write("hangs_test.go",
            "package x\nimport (\"os\"; \"testing\")\n"
            "func BenchmarkHangs(b *testing.B) { os.Create(os.Getenv(\"OUT\") + \"/ran\") }\n");
  box.write("broken/x_test.go", "package x\nfunc BenchmarkX(");
  write_package(box, ".", "1");
  write_package(box, "slower", "1");
  box.commit_change("slower/cost", "1", "2");

  const Ran ran = box.gate("compare HEAD~1 HEAD --exclude 'go/slower/*'");
  INFO(ran.text());
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, has("excluded: 'go/slower/*', 'go/BenchmarkHangs'"));
  CHECK_FALSE(fs::exists(box.outside() / "ran"));
  const Ran none = box.gate("compare HEAD~1 HEAD --exclude '*X'");
  CHECK(none.status == 2);
  CHECK_THAT(none.err, has("every benchmark is excluded"));
}

TEST_CASE("a Go benchmark runs without those whose names go on from its own") {
  Sandbox box;
  if (!begin_a_module(box)) return;
  const std::string go = box.sh(
      "for d in $(echo $PATH | tr : ' '); do $d/go help testflag 2>&1 | grep -q '^.-skip' && "
      "echo $d/go && break; done; true");
  if (go.empty()) return skip("no Go of version 1.20 or later is on PATH");
  box.write("x_test.go", R"go(package x
import ("os"; "testing"; "time")
func BenchmarkX(b *testing.B) {
  cost, _ := os.ReadFile("cost")
  ran := ""
  for _, name := range []string{"a/before", "a", "a/after"} {
    b.Run(name, func(b *testing.B) {
      if b.N == 1 { ran += " " + name }
      time.Sleep(time.Duration(b.N) * time.Millisecond)
      b.ReportMetric(float64(cost[0]-'0'), "ns/op")
    })
  }
  log, _ := os.OpenFile(os.Getenv("OUT")+"/ran", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
  log.WriteString(ran + "\n")
})go");
  box.write("perfgate.toml", "build.command = 'CGO_ENABLED=0 " + go +
                                 " test -c'\n[[benchmark]]\nname = 'go'\nharness = 'go'\n"
                                 "command = './x.test'\n[policy]\nruns = 2\nmethod = 'threshold'\n"
                                 "[[policy.rule]]\nmetric = '*/op'\naction = 'ignore'\n");
  box.commit_change("cost", "1", "3");

  const Ran ran = box.gate();
  INFO(ran.text());
  for (const std::string name : {"a/before", "a", "a/after"})
    CHECK(ran.verdict("go/BenchmarkX/" + name, "time") == "regressed");
  CHECK(box.try_sh("grep -xE '( a)+' $OUT/ran").status == 0);
}

TEST_CASE("Go packages that take code from the checkout are an error") {
  Sandbox box;
  if (!begin_a_module(box)) return;
  box.write("go.mod",
            "module x\nrequire lib v0.0.0\nreplace lib => " + box.repository().string() + "/lib\n");
  box.write("lib/go.mod", "module lib\n");
  box.write("x.go", "package x\nimport _ \"lib\"\n");
  write_package(box, ".", "1");
  box.commit_change("lib/lib.go", "package lib\n", "package lib // edited\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("/lib' from your checkout"));
}

TEST_CASE("a benchmark that skips beside the other side still gets its verdict") {
  Sandbox box;
  if (!begin_a_module(box, "min_sample_time = '100ms'")) return;
  box.write("x_test.go", R"go(package x
import ("os"; "syscall"; "testing"; "time")
var lock, _ = syscall.Open(os.Getenv("OUT"), os.O_RDONLY, 0)
var isTaken = syscall.Flock(lock, syscall.LOCK_EX|syscall.LOCK_NB) != nil
func BenchmarkX(b *testing.B) {
  if isTaken { b.Skip("busy") }
  cost, _ := os.ReadFile("cost")
  time.Sleep(time.Duration(b.N) * 10 * time.Millisecond)
  b.ReportMetric(float64(cost[0]-'0')*1e7, "ns/op")
}
)go");
  box.commit_change("cost", "1", "2");
  CHECK(box.gate().verdict("go/BenchmarkX", "time") == "regressed");
}

TEST_CASE("Go packages with no benchmark at all are an error") {
  Sandbox box;
  if (!begin_a_module(box)) return;
  box.commit_change("x.go", "package x\n", "package x // edited\n");
  CHECK_THAT(box.gate().err, has("it has none"));
  box.sh("sed -i s,/[.][.][.],/typo, perfgate.toml");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("typo"));
}

}  // namespace perfgate::testing
