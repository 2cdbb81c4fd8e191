#include <map>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

struct SampleProject {
  std::string tool;
  std::map<std::string, std::string> files;
  std::string expected;  // In the config, like the next.
  std::string left_out;
};

constexpr const char* c_main =
    "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 20) {} }\n";
constexpr const char* go_benchmark =
    "package lib\nimport \"testing\"\n"
    "func BenchmarkX(b *testing.B) { for i := 0; i < b.N; i++ {} }\n";

void check_init_on(const SampleProject& project) {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh(project.tool).status != 0) return skip("it needs: " + project.tool);
  for (const auto& [path, text] : project.files) box.write(path, text);
  box.commit();

  const Ran ran = box.perfgate("init");
  INFO(ran.text());
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, has("commands worked"));
  CHECK_THAT(box.read("perfgate.toml"), has(project.expected) && has(project.left_out));
  CHECK(box.sh("git status --short --ignored") == "?? perfgate.toml");
  box.sh("printf 'runs = 2\nmethod = \"threshold\"\naction = \"warn\"\n' >>perfgate.toml");
  const Ran gated = box.gate("compare HEAD --measure-all");
  CHECK(gated.status == 0);
  CHECK(gated.report["results"][0]["base"]["n"].asInt() > 0);
  CHECK(gated.warnings().empty());
}

}  // namespace

TEST_CASE("init writes a config that runs for CMake") {
  check_init_on(
      {.tool = "cmake --version",
       .files = {{"CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_executable(app m.c)\n"
                  "option(P_BENCHMARKS \"\" OFF)\nif(NOT P_BENCHMARKS)\nreturn()\nendif()\n"
                  "add_executable(sort_bench m.c)\nset_target_properties(sort_bench PROPERTIES "
                  "RUNTIME_OUTPUT_DIRECTORY \"my bin\")\n"},
                 {"m.c", c_main}},
       .expected = "--target sort_bench\"\nincremental = true"});
}

TEST_CASE("init writes a config that runs for Make") {
  check_init_on({.tool = "make --version",
                 .files = {{"Makefile", "app: app.c\n"}, {"app.c", c_main}},
                 .expected = R"(command = "./app")"});
}

TEST_CASE("init writes a config that runs for Meson") {
  check_init_on(
      {.tool = "meson --version",
       .files = {{"meson.build", "project('p', 'c')\nexecutable('app', 'm.c')\n"}, {"m.c", c_main}},
       .expected = "./build/app"});
}

TEST_CASE("init writes a config that runs for Cargo") {
  check_init_on(
      {.tool = "cargo --version",
       .files = {{"Cargo.toml", "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'\n"},
                 {"src/main.rs",
                  "fn main() { for i in 0..400_000_000u64 { std::hint::black_box(i); } }"}},
       .expected = "./target/release/app"});
}

TEST_CASE("init writes a config that runs for a Go program") {
  check_init_on(
      {.tool = "go version",
       .files = {{"go.mod", "module x/app\n"},
                 {"m.go", "package main\nvar n int\nfunc main() { for n < 400000000 { n++ } }\n"}},
       .expected = "./bin/app"});
}

TEST_CASE("init finds the benchmarks in each part of a monorepo") {
  check_init_on(
      {.tool = "go version && python3 -c 'import pytest_benchmark'",
       .files = {{"api/go.mod", "module x/app\n"},
                 {"api/a/a_test.go", go_benchmark},
                 {"api/b/b_test.go", go_benchmark},
                 {"api/c/c_test.go", std::string(go_benchmark) + "nonsense"},
                 {"cli/go.mod", "module x/cli\n"},
                 {"third_party/c/c_test.go", go_benchmark},
                 {"tools/setup.cfg", ""},
                 {"tools/src/lib.py", ""},
                 {"tools/bench_lib.py", "import lib\ndef test(benchmark): (benchmark)(dir, lib)\n"},
                 {"web/sort.bench.ts", ""}},
       .expected = R"(
# Found 2 benchmarks.
[[benchmark]]
name = "api/go"
harness = "go"
packages = "./..."
cwd = "api"
exclude = ["api/go/c"]

# Found 1 benchmark.
[[benchmark]]
name = "tools/py"
harness = "pytest-benchmark"
command = ".venv/bin/python -m pytest . -o 'python_files=test_*.py *_test.py bench*.py'"
cwd = "tools"

# Left out: 'web/sort.bench.ts' has benchmarks for another harness than Vitest)",
       .left_out = "'cli' is a project with no benchmarks"});
}

TEST_CASE("init finds the jar that a Maven build makes of JMH's benchmarks") {
  Sandbox box;
  // Maven's plugins need the network, so both programs are stand-ins.
  box.write(box.outside() / "bin/mvn",
            "#!/bin/sh\nmkdir -p perf/target; echo >perf/target/plain.jar\n"
            "echo META-INF/BenchmarkList org/openjdk/jmh/Main.class >perf/target/perf-1.2.jar\n");
  box.write(box.outside() / "bin/java",
            "#!/bin/sh\ntest -f \"$3\" && shift 4 && exec ./jmh \"$@\"\n");
  box.write("jmh", read_file(PERFGATE_SOURCE_DIR "/tests/support/jmh_stand_in.py"));
  box.write("benchmarks.json", R"({"p.B.sort": {"1": 10, "2": 20}})");
  for (const char* const pom : {"pom.xml", "perf/pom.xml"}) box.write(pom, "");
  box.write("perf/src/main/java/B.java",
            "import org.openjdk.jmh.annotations.*;\n@Benchmark void sort()");
  const Ran ran = box.perfgate("init");
  CHECK(ran.status == 0);
  CHECK_THAT(ran.text(), has("Found 2 benchmarks") && has(" -cp perf/target/perf-*.jar"));
}

TEST_CASE("init finds JMH's benchmarks among the tests of a Maven module") {
  Sandbox box;
  box.write(box.outside() / "bin/mvn", R"sh(#!/bin/sh
case "$*" in *build-classpath*)
  mkdir -p core/target/test-classes/META-INF other/target/classes
  echo p.B | tee core/target/test-classes/META-INF/BenchmarkList >core/target/classpath.txt
esac
)sh");
  box.write(box.outside() / "bin/java",
            "#!/bin/sh\ntest \"${3##*:}\" = p.B && shift 4 && exec ../jmh \"$@\"\n");
  box.write("jmh", read_file(PERFGATE_SOURCE_DIR "/tests/support/jmh_stand_in.py"));
  box.write("core/benchmarks.json", R"({"p.B.sort": {"1": 10}})");
  for (const char* const pom : {"pom.xml", "core/pom.xml"}) box.write(pom, "");
  box.write("core/src/test/java/B.java",
            "import org.openjdk.jmh.annotations.*;\n@Benchmark void sort()");
  const Ran ran = box.perfgate("init");
  CHECK(ran.status == 0);
  CHECK_THAT(ran.text(), has("Found 1 benchmark") && has("test-compile") && has("cwd = \"core\""));
}

TEST_CASE("init writes a config that runs for pytest") {
  check_init_on(
      {.tool = "python3 -m pytest --version",
       .files = {{"src/lib.py", ""}, {"tests/test_lib.py", "import lib\ndef test(): assert lib\n"}},
       .expected = "-m pytest"});
}

TEST_CASE("init never vouches for a gate that does no work") {
  using Files = std::map<std::string, std::string>;
  const std::string library = "libx.a: x.o\n\tar r $@ $<\n";
  const auto [files, reason] = GENERATE_COPY(table<Files, std::string>({
      {{{"Makefile", "all:\n\t@echo no compiler; false\n"}}, "no compiler"},
      {{{"Makefile", "app: app.c\n"}, {"app.c", "int main(void) { return 1; }\n"}},
       "'./app' exited with status 1"},
      {{{"Makefile", "app: app.c\n"}, {"app.c", "int main(void) { return 0; }\n"}},
       "'./app' does next to no work"},
      {{{"Makefile", "app: app.c\n"},
        {"app.c", "#include <stdio.h>\nint main(void) { puts(\"Usage: app FILE\"); }\n"}},
       "'./app' only prints how to use it"},
      {{{"test_x.py", "import pytest\ndef test(): pytest.skip()\n"}}, "skips every test"},
      {{{"test_x.py", "import pytest\ndef test(benchmark): pytest.skip()\n"}},
       "is skipped or fails"},
      {{{"Makefile", library}, {"x.c", "int x;\n"}, {"bench/sort.c", ""}},
       "'bench/sort.c' looks like a benchmark"},
      {{{"Makefile", library}, {"x.c", "int x;\n"}, {"benches/b.rs", "#[bench] fn b() {}"}},
       "'benches/b.rs' has benchmarks"},
  }));
  const Sandbox box;
  if (files.contains("test_x.py") && box.try_sh("python3 -c 'import pytest_benchmark'").status != 0)
    return skip("it needs pytest-benchmark");
  for (const auto& [path, text] : files) box.write(path, text);
  for (const std::string flags : {" --dry-run", ""}) {
    CHECK_FALSE(fs::exists(box.repository() / "perfgate.toml"));
    const Ran ran = box.perfgate("init --quiet" + flags);
    CHECK(ran.status == 2);
    CHECK_THAT(ran.text(), has(reason) && has("[[benchmark]]") && !has("worked"));
  }
  CHECK_THAT(box.perfgate("list").err, has("has no [[benchmark]]"));
}

TEST_CASE("init gates the size of a library that has no benchmarks, and says so") {
  const Sandbox box;
  box.write("Makefile", "libx.a: x.o\n\tar r $@ $<\n");
  box.write("x.c", "int x;\n");
  const Ran ran = box.perfgate("init");
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, has(R"(size = "libx.a")") && has("no slowdown can fail it"));
}

TEST_CASE("init needs a project and never overwrites") {
  const Sandbox box;
  const Ran unknown = box.perfgate("init");
  CHECK(unknown.status == 2);
  CHECK_THAT(unknown.err, has("no CMake, Make"));

  box.write("Makefile", "all:\n");
  box.write("perfgate.toml", "mine");
  CHECK(box.perfgate("init").status == 2);
  CHECK(box.read("perfgate.toml") == "mine");
}

}  // namespace perfgate::testing
