#include "app/init/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/init/source_files.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

using Parts = std::vector<Starter::Part>;

std::string name_in(const fs::path& folder, const std::string& name) {
  return folder / name;
}

bool is_under(const fs::path& path, const fs::path& folder) {
  return folder.empty() || path_within(path, folder);
}

void add_go_benchmarks(const SourceFiles& sources, Parts& parts) {
  std::set<fs::path> modules;
  for (const fs::path& file : sources.with(RE2(R"(_test\.go$)"), RE2(R"((?m)^func Benchmark)")))
    modules.insert(sources.project_of(file, {"go.mod"}));
  for (const fs::path& module : modules) {
    parts.push_back(
        {module,
         "Go",
         "",
         {},
         {{.name = name_in(module, "go"), .harness = "go", .packages = "./...", .cwd = module}}});
  }
}

// A folder of benchmarks alone is named whole, so that new files in it are gated unasked.
Command pytest_command(const std::vector<fs::path>& files) {
  static const RE2 is_found_there(
      R"((?i)(.*/)?([^/]*(bench|perf)[^/]*/(test_[^/]*|[^/]*_test)|conftest)\.py)");
  std::vector<std::string> places;
  for (const fs::path& file : files) {
    const fs::path place =
        RE2::FullMatch(file.string(), is_found_there) ? file.parent_path() : file;
    add_once(places, place.empty() ? "." : place);
  }
  return shell_command("python3 -m pytest").followed_by(places);
}

void add_python_benchmarks(const SourceFiles& sources, Parts& parts) {
  // A test may get it by way of another fixture.
  const std::string takes_it = R"(\w*\([^)]*\bbenchmark(_weave)?\s*[,:)])";
  std::set<fs::path> files;
  for (const fs::path& file :
       sources.with(RE2(R"((^|/)(test_[^/]*|[^/]*_test|conftest)\.py$)"), RE2("def " + takes_it)))
    files.insert(file);
  for (const fs::path& file :
       sources.with(RE2(R"((test|bench|perf).*\.py$)"), RE2("def (test|bench)" + takes_it)))
    files.insert(file);
  std::map<fs::path, std::vector<fs::path>> projects;
  for (const fs::path& file : files) {
    const fs::path project = sources.project_of(file, {"pyproject.toml", "setup.py", "setup.cfg"});
    projects[project].push_back(project.empty() ? file : file.lexically_relative(project));
  }
  for (const auto& [project, own] : projects) {
    parts.push_back({project,
                     "pytest",
                     "",
                     {},
                     {{.name = name_in(project, "py"),
                       .command = pytest_command(own),
                       .harness = "pytest-benchmark",
                       .cwd = project}}});
  }
}

// Benchmarks that perfgate cannot run one at a time.
void note_other_benchmarks(const SourceFiles& sources, std::vector<Problem>& left_out) {
  const auto note = [&](const char* path, const char* content, const char* harness,
                        const char* fix) {
    const auto files = sources.with(RE2(path), RE2(content));
    if (files.empty()) return;
    left_out.push_back({fmt::format("{} has benchmarks for {}, which init cannot set up",
                                    quote(files.front().string()), harness),
                        fix});
  };
  note(
      R"(\.rs$)", R"(criterion_(main|group)!|#\[(divan::)?bench\b)", "cargo bench",
      R"(build with "cargo bench --no-run", and add a [[benchmark]] with command = "cargo bench" and format = "criterion")");
  note(
      R"((?i)(bench|jmh|perf).*\.java$)", R"(@Benchmark\b)", "JMH",
      R"(build their jar, and add a [[benchmark]] with command = "java -jar target/benchmarks.jar -rf json -rff {output}" and format = "jmh")");
  note(
      R"(\.bench(mark)?\.[cm]?[jt]sx?$)", "", "Vitest",
      R"(add a [[benchmark]] whose command does a fixed amount of their work, as command = "node bench.js")");
}

// Beside other parts' benchmarks, these get no test suite or program timed in their place.
void note_parts_without_benchmarks(const SourceFiles& sources, Starter& starter) {
  for (const fs::path& file : sources.with(RE2(R"(./(go\.mod|pyproject\.toml|setup\.py)$)"))) {
    const fs::path folder = file.parent_path();
    const std::string cause = quote(folder.string()) + " is a project with no benchmarks";
    if (std::ranges::none_of(starter.parts,
                             [&](const Starter::Part& part) {
                               return !part.folder.empty() && is_under(part.folder, folder);
                             }) &&
        std::ranges::count(starter.left_out, cause, &Problem::cause) == 0)
      starter.left_out.push_back({cause});
  }
}

// Most projects build their benchmarks only if asked to.
std::string cmake_options(const std::string& lists) {
  static const RE2 option(R"((?im)^\s*option\s*\(\s*(\w*bench\w*))");
  static const RE2 other_meaning("(?i)(^|_)(no|disable|skip|install|use|system)(_|$)");
  std::string options;
  re2::StringPiece rest(lists);
  for (std::string name; RE2::FindAndConsume(&rest, option, &name);) {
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
  return {*tested,
          "Go",
          "go test -c -o perfgate.test",
          {},
          {{.name = name_in(module, "tests"),
            .command = shell_command("./perfgate.test"),
            .cwd = *tested}}};
}

Starter::Part pytest_suite(const SourceFiles& sources) {
  Starter::Benchmark tests{.name = "tests",
                           .command = shell_command("python3 -m pytest -q -p no:cacheprovider")};
  if (sources.has("src")) tests.env = {{"PYTHONPATH", "src"}};
  return {"", "pytest", "", {}, {tests}};
}

// A project whose benchmarks, if it has any, show only once it is built.
std::optional<Starter::Part> built_project(const SourceFiles& sources, const fs::path& folder) {
  if (sources.has(folder / "Cargo.toml"))
    return {{folder, "Cargo", "cargo build --release", {"target/release/*"}, {}, true}};
  if (sources.has(folder / "go.mod")) return go_without_benchmarks(sources, folder);
  if (sources.has(folder / "CMakeLists.txt")) {
    const std::string configure = "cmake -B build -DCMAKE_BUILD_TYPE=Release" +
                                  cmake_options(sources.text_of(folder / "CMakeLists.txt"));
    return {{folder,
             "CMake",
             configure + " && cmake --build build -j $(nproc)",
             {"**"},
             {},
             true,
             " --target"}};
  }
  if (sources.has(folder / "meson.build")) {
    return {{folder,
             "Meson",
             "meson setup build --buildtype=release && meson compile -C build",
             {"**"},
             {},
             true}};
  }
  return std::nullopt;
}

// A build covers the folders below it.
void add_built_projects(const SourceFiles& sources, Parts& parts) {
  static const RE2 sign(R"((^|/)(Cargo\.toml|go\.mod|CMakeLists\.txt|meson\.build)$)");
  const bool has_go_benchmarks =
      std::ranges::any_of(parts, [](const Starter::Part& part) { return part.kind == "Go"; });
  std::vector<fs::path> covered;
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
  Starter starter;
  Parts& parts = starter.parts;
  add_go_benchmarks(sources, parts);
  add_python_benchmarks(sources, parts);
  const bool has_benchmarks = !parts.empty();
  add_built_projects(sources, parts);
  note_other_benchmarks(sources, starter.left_out);

  const auto is_top = [](const Starter::Part& part) { return part.folder.empty(); };
  if (!sources.has("go.mod") && std::ranges::none_of(parts, is_top)) {
    auto top = last_resort(sources);
    if (top && top->kind == "Make") {
      // Folders such as contrib/cmake are other ways to build the same code.
      std::erase_if(parts, [](const Starter::Part& part) { return part.benchmarks.empty(); });
      parts.insert(parts.begin(), std::move(*top));
    } else if (top && !has_benchmarks) {
      parts.insert(parts.begin(), std::move(*top));
    }
  }
  if (parts.empty() && starter.left_out.empty()) {
    throw Error(fmt::format("{} has no CMake, Make, Meson, Cargo, Go or pytest project",
                            quote(folder.string())),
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
