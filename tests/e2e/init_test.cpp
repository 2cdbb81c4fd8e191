#include <map>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

struct SampleProject {
  std::string tool;
  std::map<std::string, std::string> files;
  std::string expected;  // In the config.
};

constexpr const char* c_main = "int main(void) { return 0; }\n";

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
  CHECK_THAT(box.read("perfgate.toml"), has(project.expected));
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
                  "add_executable(sort_bench m.c)\nset_target_properties(sort_bench PROPERTIES "
                  "RUNTIME_OUTPUT_DIRECTORY \"my bin\")\n"},
                 {"m.c", c_main}},
       .expected = "'./build/my bin/sort_bench'"});
}

TEST_CASE("init writes a config that runs for Make") {
  check_init_on({.tool = "make --version",
                 .files = {{"Makefile", "app: app.c\n"}, {"app.c", c_main}},
                 .expected = R"(command = "./app")"});
}

TEST_CASE("init writes a config that runs for a program that fails") {
  check_init_on(
      {.tool = "make --version",
       .files = {{"Makefile", "app: app.c\n"}, {"app.c", "int main(void) { return 1; }\n"}},
       .expected = R"(size = "app")"});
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
                 {"src/main.rs", "fn main() {}"}},
       .expected = "./target/release/app"});
}

TEST_CASE("init writes a config that runs for a Go program") {
  check_init_on(
      {.tool = "go version",
       .files = {{"go.mod", "module x/app\n"}, {"m.go", "package main\nfunc main() {}\n"}},
       .expected = "./bin/app"});
}

TEST_CASE("init writes a config that runs for Go benchmarks") {
  check_init_on({.tool = "go version",
                 .files = {{"go.mod", "module x/app\n"},
                           {"lib/l_test.go",
                            "package lib\nimport \"testing\"\nfunc BenchmarkX(b *testing.B) { for "
                            "i := 0; i < b.N; "
                            "i++ {} }\n"}},
                 .expected = "perfgate.test"});
}

TEST_CASE("init writes a config that runs for pytest") {
  check_init_on(
      {.tool = "python3 -m pytest --version",
       .files = {{"src/lib.py", ""}, {"tests/test_lib.py", "import lib\ndef test(): assert lib\n"}},
       .expected = "-m pytest"});
}

TEST_CASE("init never overwrites and says when it only guesses") {
  const Sandbox box;
  const Ran unknown = box.perfgate("init");
  CHECK(unknown.status == 2);
  CHECK_THAT(unknown.err, has("no CMake, Make"));

  box.write("Makefile", "all:\n\t@echo no compiler; false\n");
  CHECK(box.perfgate("init --dry-run").status == 0);
  CHECK_FALSE(fs::exists(box.repository() / "perfgate.toml"));
  CHECK_THAT(box.perfgate("init").out, has("is a guess") && has("no compiler"));
  CHECK(box.perfgate("list").status == 0);

  box.write("perfgate.toml", "mine");
  CHECK(box.perfgate("init").status == 2);
  CHECK(box.read("perfgate.toml") == "mine");
}

}  // namespace perfgate::testing
