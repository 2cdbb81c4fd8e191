#include "app/init/harness_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "util/lists.hpp"
#include "util/text.hpp"
#include "workspace/venv_tool.hpp"

namespace perfgate::app {
namespace {

void add_go_benchmarks(const SourceFiles& sources, std::vector<Starter::Part>& parts) {
  std::set<fs::path> modules;
  for (const fs::path& file : sources.with(RE2(R"(_test\.go$)"), RE2(R"((?m)^func Benchmark)")))
    modules.insert(sources.project_of(file, {"go.mod"}));
  for (const fs::path& module : modules) {
    const Starter::Benchmark all{
        .name = module / "go", .harness = "go", .packages = "./...", .cwd = module};
    parts.push_back({.folder = module, .kind = "Go", .benchmarks = {all}});
  }
}

// It names folders, so that new files in them are gated unasked.
Command pytest_command(const std::vector<fs::path>& files) {
  static const RE2 usual(R"(test_.*\.py|.*_test\.py|conftest\.py)");
  static const RE2 marked(R"(((?:bench|perf)[a-z]*).*\.py|.*?((?:bench|perf)[a-z]*\.py))");
  std::vector<std::string> arguments;
  std::vector<std::string> patterns{"test_*.py", "*_test.py"};
  for (const fs::path& file : files) {
    const auto is_above = [&](const fs::path& other) {
      return other.parent_path() != file.parent_path() &&
             (other.parent_path().empty() || path_within(file, other.parent_path()));
    };
    if (std::ranges::none_of(files, is_above))
      add_once(arguments, file.has_parent_path() ? file.parent_path() : ".");
    const std::string name = file.filename();
    if (std::string start, end; !RE2::FullMatch(name, usual))
      add_once(patterns, RE2::FullMatch(name, marked, &start, &end)
                             ? start + "*" + (end.empty() ? ".py" : end)
                             : name);
  }
  if (patterns.size() > 2)
    arguments.insert(arguments.end(), {"-o", "python_files=" + join(patterns, " ")});
  return shell_command(pytest_in_the_venv).followed_by(arguments);
}

void add_python_benchmarks(const SourceFiles& sources, std::vector<Starter::Part>& parts) {
  // A test may get it by way of another fixture.
  const std::string takes_it = R"(\w*\([^)]*\bbenchmark(_weave)?\s*[,:)])";
  auto found =
      sources.with(RE2(R"((^|/)(test_[^/]*|[^/]*_test|conftest)\.py$)"), RE2("def " + takes_it));
  append(found,
         sources.with(RE2(R"((test|bench|perf).*\.py$)"), RE2("def (test|bench)" + takes_it)));
  std::map<fs::path, std::vector<fs::path>> projects;
  for (const fs::path& file : std::set(found.begin(), found.end())) {
    const fs::path project = sources.project_of(file, {"pyproject.toml", "setup.py", "setup.cfg"});
    projects[project].push_back(project.empty() ? file : file.lexically_relative(project));
  }
  for (const auto& [project, own] : projects) {
    parts.push_back(python_part(project, {.name = project / "py",
                                          .command = pytest_command(own),
                                          .harness = "pytest-benchmark",
                                          .cwd = project}));
  }
}

bool is_a_cargo_workspace(const SourceFiles& sources, const fs::path& folder) {
  static const RE2 sign(R"((?m)^\[workspace[.\]])");
  const fs::path file = folder / "Cargo.toml";
  return sources.has(file) && RE2::PartialMatch(sources.text_of(file), sign);
}

// The nearest at or above the package; else the package itself.
fs::path workspace_of(const SourceFiles& sources, const fs::path& package) {
  for (fs::path folder = package;; folder = folder.parent_path()) {
    if (is_a_cargo_workspace(sources, folder)) return folder;
    if (folder.empty()) return package;
  }
}

void add_criterion_benchmarks(const SourceFiles& sources, std::vector<Starter::Part>& parts) {
  static const RE2 sign(R"(criterion_main!|configure_from_args\()");
  std::set<fs::path> tops;
  for (const fs::path& file : sources.with(RE2(R"(\.rs$)"), sign))
    tops.insert(workspace_of(sources, sources.project_of(file, {"Cargo.toml"})));
  for (const fs::path& top : tops) {
    const std::string bench = fmt::format("cargo bench{} --bench '*'",
                                          is_a_cargo_workspace(sources, top) ? " --workspace" : "");
    parts.push_back({.folder = top,
                     .kind = "Cargo",
                     .build = bench + " --no-run",
                     .benchmarks = {{.name = top / "rust",
                                     .command = shell_command(bench),
                                     .harness = "criterion",
                                     .cwd = top}},
                     .tracks_dependencies = true});
  }
}

std::string node_install_command(const SourceFiles& sources, const fs::path& project) {
  const fs::path top =
      sources.project_of(project / "package.json", {"pnpm-lock.yaml", "yarn.lock"});
  if (sources.has(top / "pnpm-lock.yaml")) return "pnpm install --frozen-lockfile";
  if (sources.has(top / "yarn.lock")) return "yarn install";
  // Unlike `npm ci`, this keeps what is installed already.
  return "npm install --no-save --no-audit --no-fund";
}

void add_vitest_benchmarks(const SourceFiles& sources, std::vector<Starter::Part>& parts) {
  static const RE2 imports_a_product(R"(["'](\.\.?/)+(dist|build|out)\b)");
  std::map<fs::path, bool> needs_a_build;
  for (const fs::path& file :
       sources.with(RE2(R"((?i)(bench|perf).*\.[cm]?[jt]sx?$)"),
                    RE2(R"((?s)\bbench\b.*["']vitest["']|["']vitest["'].*\bbench\b)"))) {
    needs_a_build[sources.project_of(file, {"package.json"})] |=
        RE2::PartialMatch(sources.text_of(file), imports_a_product);
  }
  for (const auto& [project, is_built] : needs_a_build) {
    const std::string install = node_install_command(sources, project);
    const bool is_yarn = install.starts_with("yarn");
    // In a workspace, only npx finds it. Yarn may make no node_modules at all.
    const bool is_alone =
        project.empty() ||
        !sources.has(sources.project_of(project, {"package.json"}) / "package.json");
    const std::string vitest = is_yarn    ? "yarn run vitest"
                               : is_alone ? "node_modules/.bin/vitest"
                                          : "npx --no -- vitest";
    parts.push_back({.folder = project,
                     .kind = "Node.js",
                     .build = install + (!is_built ? ""
                                         : is_yarn ? " && yarn run build"
                                                   : " && npm run build"),
                     .benchmarks = {{.name = project / "js",
                                     .command = shell_command(vitest + " bench"),
                                     .harness = "vitest",
                                     .cwd = project}},
                     .tracks_dependencies = !is_built});
  }
}

// Only the build can tell which jar has the benchmarks.
void add_jmh_benchmarks(const SourceFiles& sources, Starter& starter) {
  std::set<fs::path> tops;
  for (const fs::path& file :
       sources.with(RE2(R"(\.(java|kt|scala)$)"), RE2(R"((?s)org\.openjdk\.jmh.*@Benchmark\b)"))) {
    const fs::path module =
        sources.project_of(file, {"pom.xml", "build.gradle", "build.gradle.kts"});
    fs::path top = module;
    while (!top.empty() && sources.has(top.parent_path() / "pom.xml")) top = top.parent_path();
    if (!sources.has(top / "pom.xml")) top = sources.project_of(file, {"gradlew"});
    if (!tops.insert(top).second) continue;
    if (sources.has(top / "pom.xml")) {
      starter.parts.push_back({top, "Maven", "mvn -B -q package -DskipTests", {"**/target/*.jar"}});
    } else if (sources.has(top / "gradlew")) {
      starter.parts.push_back(
          {top, "Gradle", "./gradlew --no-daemon jmhJar", {"**/build/libs/*.jar"}});
    } else {
      starter.left_out.push_back(
          {quote(file) + " has benchmarks for JMH, and no pom.xml or gradlew builds it",
           jmh_by_hand});
    }
  }
}

void note_other_benchmarks(const SourceFiles& sources, std::vector<Problem>& left_out) {
  const auto note = [&](const char* path, const char* content, const char* harness,
                        const char* fix) {
    for (const fs::path& file : sources.with(RE2(path), RE2(content))) {
      if (contains(sources.text_of(file), "vitest")) continue;
      left_out.push_back(
          {fmt::format("{} has benchmarks for {}, which init cannot set up", quote(file), harness),
           fix});
      return;
    }
  };
  note(R"((^|/)Cargo\.toml$)", R"(\[\[bench\]\][^\[]*required-features)",
       "features that are off unless asked for", "add --features to both cargo commands");
  note(
      R"(\.rs$)", R"(#\[(divan::)?bench\b)", "libtest or Divan",
      R"(for libtest, add a [[benchmark]] with command = "cargo +nightly bench" and format = "criterion")");
  note(
      R"(\.bench(mark)?\.[cm]?[jt]sx?$)", "", "another harness than Vitest",
      R"(add a [[benchmark]] whose command does a fixed amount of their work, as command = "node bench.js")");
}

}  // namespace

// Where no index can be reached, the user's own Python may have all that is needed.
Starter::Part python_part(const fs::path& folder, Starter::Benchmark benchmark) {
  const std::string build(workspace::venv_tool);
  return {.folder = folder,
          .kind = "pytest",
          .build = build,
          .benchmarks = {std::move(benchmark)},
          .tracks_dependencies = true,
          .spare_builds = {build + " --reuse", build + " --reuse --no-test-deps"}};
}

Starter find_harnesses(const SourceFiles& sources) {
  Starter starter;
  add_go_benchmarks(sources, starter.parts);
  add_python_benchmarks(sources, starter.parts);
  add_criterion_benchmarks(sources, starter.parts);
  add_vitest_benchmarks(sources, starter.parts);
  add_jmh_benchmarks(sources, starter);
  note_other_benchmarks(sources, starter.left_out);
  return starter;
}

}  // namespace perfgate::app
