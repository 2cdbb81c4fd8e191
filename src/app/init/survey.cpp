#include "app/init/survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/init/harness_parts.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

using Parts = std::vector<Starter::Part>;

bool is_under(const fs::path& path, const fs::path& folder) {
  return folder.empty() || path_within(path, folder);
}

// Beside other parts' benchmarks, these get no test suite or program timed in their place.
void note_parts_without_benchmarks(const SourceFiles& sources, Starter& starter) {
  for (const fs::path& file : sources.with(RE2(R"(./(go\.mod|pyproject\.toml|setup\.py)$)"))) {
    const fs::path folder = file.parent_path();
    const std::string cause = quote(folder) + " is a project with no benchmarks";
    const auto lies_in_it = [&](const Starter::Part& part) {
      return !part.folder.empty() && is_under(part.folder, folder);
    };
    if (std::ranges::none_of(starter.parts, lies_in_it) &&
        std::ranges::count(starter.left_out, cause, &Problem::cause) == 0)
      starter.left_out.push_back({cause});
  }
}

// Most projects build their benchmarks only if asked to.
std::string cmake_options(const std::string& lists) {
  static const RE2 option(R"((?im)^\s*option\s*\(\s*(\w*bench\w*))");
  static const RE2 other_meaning("(?i)(^|_)(no|disable|skip|install|use|system)(_|$)");
  std::string options;
  for (const std::string& name : captures(lists, option)) {
    if (!RE2::PartialMatch(name, other_meaning)) options += " -D" + name + "=ON";
  }
  return options;
}

Starter::Part go_without_benchmarks(const SourceFiles& sources, const fs::path& module) {
  const auto first = [&](const char* path, const char* content) -> std::optional<fs::path> {
    for (const fs::path& file : sources.with(RE2(path), RE2(content))) {
      if (sources.project_of(file, {"go.mod"}) == module) return file.parent_path();
    }
    return std::nullopt;
  };
  if (first(R"(\.go$)", R"((?m)^package main\b)"))
    return {module, "Go", "go build -o bin/ ./...", {"bin/*"}};
  const auto tested = first(R"(_test\.go$)", "");
  if (!tested) return {module, "Go", "go build -o library.a .", {"library.a"}};
  const Starter::Benchmark tests{
      .name = module / "tests", .command = shell_command("./perfgate.test"), .cwd = *tested};
  return {*tested, "Go", "go test -c -o perfgate.test", {}, {tests}};
}

Starter::Part pytest_suite(const SourceFiles& sources) {
  Starter::Benchmark tests{
      .name = "tests",
      .command = shell_command(pytest_in_the_venv).followed_by({"-q", "-p", "no:cacheprovider"})};
  if (sources.has("src")) tests.env = {{"PYTHONPATH", "src"}};
  return python_part("", tests);
}

// A project whose benchmarks, if it has any, show only once it is built.
std::optional<Starter::Part> built_project(const SourceFiles& sources, const fs::path& folder) {
  if (sources.has(folder / "Cargo.toml"))
    return {{folder, "Cargo", "cargo build --release", {"target/release/*"}, {}, true}};
  if (sources.has(folder / "go.mod")) return go_without_benchmarks(sources, folder);
  if (sources.has(folder / "CMakeLists.txt")) {
    const std::string build = fmt::format(
        "cmake -B build -DCMAKE_BUILD_TYPE=Release{} && cmake --build build -j $(nproc)",
        cmake_options(sources.text_of(folder / "CMakeLists.txt")));
    return {{folder, "CMake", build, {"**"}, {}, true, " --target"}};
  }
  if (sources.has(folder / "meson.build")) {
    const char* const build = "meson setup build --buildtype=release && meson compile -C build";
    return {{folder, "Meson", build, {"**"}, {}, true}};
  }
  return std::nullopt;
}

// A build covers the folders below it.
void add_built_projects(const SourceFiles& sources, Parts& parts) {
  static const RE2 sign(R"((^|/)(Cargo\.toml|go\.mod|CMakeLists\.txt|meson\.build)$)");
  const bool has_go_benchmarks = std::ranges::count(parts, "Go", &Starter::Part::kind) > 0;
  std::vector<fs::path> covered;
  for (const Starter::Part& part : parts) {
    if (part.kind == "Cargo") covered.push_back(part.folder);
  }
  for (const fs::path& file : sources.with(sign)) {
    const fs::path folder = file.parent_path();
    if ((has_go_benchmarks && sources.has(folder / "go.mod")) ||
        std::ranges::any_of(covered, [&](const fs::path& each) { return is_under(folder, each); }))
      continue;
    covered.push_back(folder);
    if (auto part = built_project(sources, folder)) parts.push_back(std::move(*part));
  }
}

// A makefile beside another build system's file is usually a wrapper, and a test suite is a poor
// benchmark, so these are for a top folder that has nothing better.
std::optional<Starter::Part> last_resort(const SourceFiles& sources) {
  const auto has_any = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [&](const char* name) { return sources.has(name); });
  };
  const bool has_makefile = has_any({"Makefile", "makefile", "GNUmakefile"});
  if (has_any({"pytest.ini", "conftest.py"}) ||
      ((has_any({"pyproject.toml", "setup.py", "setup.cfg", "tox.ini"}) || !has_makefile) &&
       !sources.with(RE2(R"((^|/)test_[^/]*\.py$|_test\.py$)")).empty()))
    return pytest_suite(sources);
  if (has_makefile) return {{"", "Make", "make -j $(nproc)", {"**"}}};
  return std::nullopt;
}

}  // namespace

Starter survey(const fs::path& folder) {
  const SourceFiles sources(folder);
  Starter starter = find_harnesses(sources);
  Parts& parts = starter.parts;
  const bool has_benchmarks = !parts.empty();
  add_built_projects(sources, parts);

  const auto is_top = [](const Starter::Part& part) { return part.folder.empty(); };
  if (!sources.has("go.mod") && std::ranges::none_of(parts, is_top)) {
    auto top = last_resort(sources);
    if (top && top->kind == "Make") {
      // Folders such as contrib/cmake are other ways to build the same code.
      std::erase_if(parts, [](const Starter::Part& part) {
        return part.benchmarks.empty() && !part.makes_jars();
      });
      parts.insert(parts.begin(), std::move(*top));
    } else if (top && !has_benchmarks) {
      parts.insert(parts.begin(), std::move(*top));
    }
  }
  if (parts.empty() && starter.left_out.empty()) {
    throw Error(
        fmt::format("{} has no CMake, Make, Meson, Cargo, Go, pytest, Vitest or JMH project",
                    quote(folder)),
        "run it in the project's top folder, or write perfgate.toml with a [build] command "
        "and a [[benchmark]] that has a name and a command");
  }
  note_parts_without_benchmarks(sources, starter);
  return starter;
}

fs::path native_benchmark_in(const fs::path& folder) {
  const auto files =
      SourceFiles(folder).with(RE2(R"((?i)(bench|(\b|_)perf(\b|_)).*\.(c|cc|cpp|cxx)$)"));
  return files.empty() ? fs::path() : files.front();
}

}  // namespace perfgate::app
