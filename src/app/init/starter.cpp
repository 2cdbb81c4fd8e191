#include "app/init/starter.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

// The folders under `top` with a file of such a name and content, nearest the top first.
std::vector<fs::path> folders_with(const fs::path& top, const RE2& name, const RE2& content) {
  constexpr int deepest = 4;
  static const RE2 foreign(R"(\..*|vendor|node_modules|testdata|site-packages|target|venv)");
  std::set<std::pair<int, fs::path>> found;
  for (fs::recursive_directory_iterator walk(top, fs::directory_options::skip_permission_denied),
       end;
       walk != end; ++walk) {
    const std::string file = walk->path().filename();
    if (walk.depth() == deepest || RE2::FullMatch(file, foreign)) walk.disable_recursion_pending();
    if (RE2::FullMatch(file, name) && walk->is_regular_file() &&
        RE2::PartialMatch(read_file(walk->path()), content)) {
      found.emplace(walk.depth(), walk->path().parent_path().lexically_relative(top));
    }
  }
  std::vector<fs::path> folders;
  folders.reserve(found.size());
  for (const auto& [depth, folder] : found) folders.push_back(folder);
  return folders;
}

Starter go_project(const fs::path& folder) {
  const auto compile_tests = [](const fs::path& package, Starter::Benchmark benchmark) {
    const std::string program = (package / "perfgate.test").lexically_normal();
    benchmark.command = shell_command("./perfgate.test");
    benchmark.cwd = package == "." ? "" : package;
    return Starter{"Go",
                   fmt::format("go test -c -o {} {}", shell_quote(program),
                               shell_quote(package == "." ? "." : "./" + package.string())),
                   {},
                   {benchmark}};
  };
  const RE2 test_file(R"(.*_test\.go)");
  if (const auto found = folders_with(folder, test_file, RE2(R"((?m)^func Benchmark)"));
      !found.empty()) {
    return compile_tests(found.front(), {.name = "benchmarks", .harness = "go"});
  }
  if (!folders_with(folder, RE2(R"(.*\.go)"), RE2(R"((?m)^package main\b)")).empty()) {
    return {"Go", "go build -o bin/ ./...", {"bin/*"}};
  }
  if (const auto found = folders_with(folder, test_file, RE2("")); !found.empty()) {
    return compile_tests(found.front(), {.name = "tests"});
  }
  return {"Go", "go build -o library.a .", {"library.a"}};
}

Starter pytest_project(const fs::path& folder) {
  Starter::Benchmark tests{.name = "tests",
                           .command = shell_command("python3 -m pytest -q -p no:cacheprovider")};
  if (fs::is_directory(folder / "src")) tests.env = {{"PYTHONPATH", "src"}};
  return {"pytest", "", {}, {tests}};
}

std::string toml_string(std::string text) {
  static const RE2 special(R"(["\\])");
  RE2::GlobalReplace(&text, special, R"(\\\0)");
  return '"' + printable_line(text) + '"';
}

}  // namespace

Starter recognise_project(const fs::path& folder) {
  const auto has = [&](const char* name) { return fs::exists(folder / name); };
  // A makefile beside another build system's file is usually a wrapper, so it comes last.
  if (has("Cargo.toml")) return {"Cargo", "cargo build --release", {"target/release/*"}};
  if (has("go.mod")) return go_project(folder);
  if (has("CMakeLists.txt")) {
    return {"CMake",
            "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build -j $(nproc)",
            {"**"}};
  }
  if (has("meson.build")) {
    return {"Meson", "meson setup build --buildtype=release && meson compile -C build", {"**"}};
  }
  const bool has_makefile = has("Makefile") || has("makefile") || has("GNUmakefile");
  const bool is_python =
      has("pyproject.toml") || has("setup.py") || has("setup.cfg") || has("tox.ini");
  if (has("pytest.ini") || has("conftest.py") ||
      ((is_python || !has_makefile) &&
       !folders_with(folder, RE2(R"(test_.*\.py|.*_test\.py)"), RE2("")).empty())) {
    return pytest_project(folder);
  }
  if (has_makefile) return {"Make", "make -j $(nproc)", {"**"}};
  throw Error(fmt::format("{} has no CMake, Make, Meson, Cargo, Go or pytest project",
                          quote(folder.string())),
              "run it in the project's top folder, or write perfgate.toml with a [build] command "
              "and a [[benchmark]] that has a name and a command");
}

std::string to_toml(const Starter& starter) {
  std::string text = fmt::format(
      "# perfgate's config for this {} project. Try it with: perfgate compare\n", starter.kind);
  if (!starter.build.empty()) text += "\n[build]\ncommand = " + toml_string(starter.build) + "\n";
  bool timed = false;
  for (const Starter::Benchmark& benchmark : starter.benchmarks) {
    text += "\n[[benchmark]]\nname = " + toml_string(benchmark.name) + "\n";
    if (!benchmark.size.empty()) {
      text += "size = " + toml_string(benchmark.size) + "\n";
      continue;
    }
    timed = true;
    if (!benchmark.harness.empty()) text += "harness = " + toml_string(benchmark.harness) + "\n";
    text += "command = " + toml_string(benchmark.command.text()) + "\n";
    if (!benchmark.cwd.empty()) text += "cwd = " + toml_string(benchmark.cwd) + "\n";
    for (const auto& [name, value] : benchmark.env) {
      text += fmt::format("env.{} = {}\n", name, toml_string(value));
    }
  }
  if (!timed) {
    text +=
        "\n# Nothing is timed yet. Name a command that does typical work for 10 ms or more:\n"
        "# [[benchmark]]\n# name = \"typical\"\n# command = \"./program input\"\n";
  }
  return text + "\n[policy]\nthreshold = \"5%\"\n";
}

}  // namespace perfgate::app
