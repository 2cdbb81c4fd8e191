#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// False, with the test marked as skipped, if that program was not built.
bool add_program(const Sandbox& box, const std::string& name) {
  const fs::path program = fs::path(PERFGATE_TEST_PROGRAMS) / name;
  if (!fs::exists(program)) {
    skip("it needs Google Benchmark");
    return false;
  }
  box.write(".gitignore", "/bench\n");
  box.write(box.outside() / "build", "#!/bin/sh\ncp " + shell_quote(program.string()) + " bench\n");
  return true;
}

std::string harness_config(const std::string& keys) {
  return "[build]\ncommand = '$OUT/build'\n[[benchmark]]\nname = 'm'\n" + keys + "\n";
}

}  // namespace

TEST_CASE("each Google benchmark gets its own verdict") {
  const Sandbox box;
  if (!add_program(box, "google_program")) return;
  box.write("perfgate.toml",
            harness_config(
                "harness = 'google-benchmark'\ncommand = './bench'\nsetup = 'echo >>$OUT/setups'") +
                "[rename]\n'm/old/manual_time' = 'm/new/manual_time'\n");
  box.commit_change(
      "plan", "1 threaded\n1 same\n1 f<a, b>(*)[1]{2}+'x'\n1 gone\n1 old\n1 crashes\n1 fails\n",
      "1 threaded\n1 same\n2 f<a, b>(*)[1]{2}+'x'\n1 added\n3 new\ncrash crashes\nfail fails\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  CHECK(ran.report["warning_kinds"].size() == 1);
  CHECK(ran.report["warning_kinds"][0] == "removed-benchmark");
  const auto verdict = [&](const std::string& name) {
    return ran.verdict("m/" + name + "/manual_time", "real_time");
  };
  CHECK(verdict("same") == "ok");
  CHECK(verdict("f<a, b>(*)[1]{2}+'x'") == "regressed");
  CHECK_THAT(ran.result("m/threaded/manual_time", "real_time")["schedule_reason"].asString(),
             !has("on one core"));
  CHECK(verdict("gone") == "removed");
  CHECK(verdict("added") == "added");
  CHECK(verdict("new") == "regressed");
  CHECK(verdict("crashes") == "error");
  CHECK(verdict("fails") == "error");
  CHECK(ran.result("m/new/manual_time", "bytes_per_second")["outcome"] == "pass");
  CHECK(ran.result("m/same/manual_time", "real_time")["head"]["n"] == 16);
  CHECK_THAT(ran.text(), has("no such device") && !has("m/A banner") && !has("m/old"));
  CHECK(box.lines_in(box.outside() / "setups") == 2);
}

TEST_CASE("a harness's path is enough and a filter spares the other benchmarks") {
  const Sandbox box;
  if (!add_program(box, "google_program")) return;
  box.write("perfgate.toml", harness_config("harness = 'bench'") +
                                 "[[policy.rule]]\nmatch = 'm/other*'\nthreshold = '1%'\n");
  box.commit_change("plan", "1 one\n1 other\n", "1 one\n2 other\n");
  CHECK(box.gate("compare HEAD~1 HEAD --filter 'm/one*'").status == 0);
  CHECK_THAT(box.read(box.outside() / "ran"), !has("other"));
  CHECK_THAT(box.gate("compare HEAD~1 HEAD --filter 'm/none*'").err, has("matches no benchmark"));
  CHECK(box.gate().status == 1);
}

TEST_CASE("a harness that lists nothing or is none is an error") {
  const Sandbox box;
  if (!add_program(box, "google_program")) return;
  const auto [keys, message] = GENERATE(table<std::string, std::string>({
      {"harness = 'bench'", "it has none"},
      {"harness = '/bin/true'", "its --help is not"},
      {"harness = 'go'\ncommand = './missing'", "could not be listed"},
      {"harness = 'gogle-benchmark'\ncommand = './bench'", "did you mean 'google-benchmark'"},
  }));
  box.write("perfgate.toml", harness_config(keys));
  box.commit_change("plan", "1 one\n", "");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has(message));
}

TEST_CASE("a Google Benchmark program is also read by its format alone") {
  const Sandbox box;
  if (!add_program(box, "google_program")) return;
  box.write("perfgate.toml",
            harness_config(GENERATE(
                "format = 'google-benchmark'\ncommand = './bench --benchmark_min_time=0.01 "
                "--benchmark_format=json'",
                "command = './bench --benchmark_min_time=0.01 --benchmark_out={output}'")) +
                "[rename]\n'old/manual_time' = 'new/manual_time'\n");
  box.commit_change("plan", "1 old\n1 bad\n", "2 new\nfail bad\n");
  const Ran ran = box.gate();
  CHECK(ran.verdict("m/new/manual_time", "real_time") == "regressed");
  CHECK(ran.verdict("m/bad/manual_time", "real_time") == "error");
  CHECK(ran.report["results"].size() == 4);
}

TEST_CASE("Catch2's benchmarks are found among its tests and read alike from XML and the console") {
  const Sandbox box;
  add_program(box, "catch2_program");
  box.write("perfgate.toml",
            harness_config("harness = 'catch2'\ncommand = './bench --benchmark-samples 3'") +
                "[policy]\nmethod = 'threshold'\nruns = 1\ndrop_first = 0\n");
  box.commit_change("n", "1", "200");
  const std::string name = "a name <with> markup that is long enough to wrap on the console";
  const Ran ran = box.gate();
  CHECK(ran.verdict("m/" + name, "time") == "regressed");
  CHECK(ran.report["results"].size() == 1);
  CHECK_THAT(ran.out, has("1 hidden test case"));
  CHECK_FALSE(fs::exists(box.outside() / "harm"));

  box.sh(
      "$OUT/build; echo 1 >n; run() { ./bench '[!benchmark]' --benchmark-samples 3 "
      "--benchmark-resamples 9 $1; }\n"
      "run '-r xml' >base.xml; echo 200 >n; run >head.txt");
  CHECK(box.gate("judge base.xml head.txt").verdict(name, "time") == "regressed");

  // An assertion that fails before the benchmark must not pass for its removal.
  box.sh("echo 0 >n; touch more; git add -A; git commit -qm broken");
  const Ran broken = box.gate("compare HEAD~2 HEAD");
  CHECK(broken.verdict("m/" + name, "time") == "error");
  CHECK(broken.verdict("m/more", "time") == "added");
}

TEST_CASE("each Go sub-benchmark runs alone with one number of iterations on both sides") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("go version").status != 0) return skip("it needs go");
  box.environment["GOMAXPROCS"] = "3";
  box.write("go.mod", "module x\n");
  box.write("x_test.go", R"go(package x
import ("fmt"; "os"; "runtime"; "testing"; "time")
func scripted(ns float64) func(*testing.B) {
  return func(b *testing.B) {
    time.Sleep(time.Duration(float64(b.N) * ns) * time.Millisecond)
    b.ReportMetric(ns, "ns/op")
    b.ReportMetric(float64(b.N), "iterations")
  }
}
func BenchmarkSort(b *testing.B) { b.Run("n=1", scripted(1)); b.Run("n=1 (big)", scripted(cost)) }
func BenchmarkPool(b *testing.B) { b.Run(fmt.Sprint("of-", runtime.GOMAXPROCS(0)), scripted(cost)) }
func BenchmarkGPU(b *testing.B) { b.Skip("no GPU") }
func BenchmarkBreaks(b *testing.B) {
  b.Run("first", func(b *testing.B) { if cost > 1 { panic("oops") }; scripted(1)(b) })
  b.Run("second", func(b *testing.B) { fmt.Print("loading... "); scripted(1)(b) })
}
func TestNever(t *testing.T) { fmt.Println("x"); os.Exit(1) }
)go");
  box.write(
      "perfgate.toml",
      "[build]\ncommand = 'go test -c -o x.test'\n[[benchmark]]\nname = 'm'\nharness = 'x.test'\n"
      "[policy]\nruns = 2\nmethod = 'threshold'\nlayout = 'as-built'\n"
      "[[policy.rule]]\nmetric = '*/op'\naction = 'ignore'\n");
  box.commit_change("cost.go", "package x\nconst cost = 1\n", "package x\nconst cost = 2\n");
  const Ran ran = box.gate();
  CHECK(ran.verdict("m/BenchmarkSort/n=1", "time") == "ok");
  CHECK(ran.verdict("m/BenchmarkSort/n=1_(big)", "time") == "regressed");
  CHECK(ran.verdict("m/BenchmarkPool/of-3", "time") == "regressed");
  CHECK(ran.verdict("m/BenchmarkBreaks/first", "time") == "error");
  CHECK(ran.verdict("m/BenchmarkBreaks/second", "time") == "ok");
  CHECK(ran.result("m/BenchmarkGPU", "time")["skipped"] == true);
  const Json::Value iterations = ran.result("m/BenchmarkSort/n=1_(big)", "iterations");
  CHECK(iterations["base"]["min"] == iterations["head"]["max"]);
  CHECK(iterations["base"]["max"] == iterations["head"]["min"]);
}

TEST_CASE("a harness's benchmarks are left out by the config and by --exclude") {
  const Sandbox box;
  if (!add_program(box, "google_program")) return;
  box.write("perfgate.toml", harness_config("harness = 'bench'\nexclude = ['crash*', 'm/gone/*']") +
                                 scored_benchmark("other", "false") +
                                 "[[policy.rule]]\nmatch = 'm/slower*'\nthreshold = '1%'\n");
  box.commit_change("plan", "1 same\n1 slower\n1 crashes\n1 gone\n",
                    "1 same\n2 slower\ncrash crashes\n");
  const Ran ran = box.gate("compare HEAD~1 HEAD --exclude 'm/slower*' --exclude other");
  INFO(ran.text());
  CHECK(ran.status == 0);
  for (const Json::Value& result : ran.report["results"])
    CHECK(result["benchmark"] == "m/same/manual_time");
  CHECK(box.gate("compare HEAD~1 HEAD --exclude other").status == 1);
  box.sh(R"(sed -i "s/'crash[*]'/&, 'slower*'/" perfgate.toml)");
  CHECK_THAT(box.gate("compare HEAD~1 HEAD --exclude other").warnings(), has("is now excluded"));
  CHECK(box.gate("compare HEAD~1 HEAD --exclude other --policy-from base").status == 1);
  CHECK_THAT(box.gate("compare HEAD~1 HEAD --exclude '*'").err, has("every benchmark is excluded"));
}

}  // namespace perfgate::testing
