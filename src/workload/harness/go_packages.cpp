#include "workload/harness/go_packages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "git/snapshot.hpp"
#include "util/regex.hpp"
#include "workload/program/compiler.hpp"

namespace perfgate::workload {
namespace {

constexpr const char* go_list_fix =
    "install Go, and check that 'cwd' is in a module that has 'packages'";

bool has_go_benchmarks(const fs::path& folder) {
  static const ByteRegex benchmark(R"(\bfunc\s+Benchmark)");
  return std::ranges::any_of(visible_items(folder), [](const fs::path& file) {
    return file.string().ends_with("_test.go") && RE2::PartialMatch(read_file(file), benchmark);
  });
}

// The Go toolchain, in one side's tree.
class GoTool {
 public:
  GoTool(const Task& task, Side side)
      : side_(side),
        runner_(task, side, task.benchmark.name),
        compiler_(task.context.workspace_of(task.benchmark), side, task.context.host),
        site_(task.context.workspace_of(task.benchmark).tree(side).site),
        folder_(fs::weakly_canonical(runner_.launch_of({}).directory)) {}

  // Their folders, from the benchmark's own. Throws Error if Go cannot tell.
  std::set<fs::path> packages_with_benchmarks(const std::vector<std::string>& patterns) {
    std::set<fs::path> found;
    for (const std::string& line : list({"-f", "{{or .Dir .Error}}"}, patterns)) {
      if (line.empty()) continue;
      if (!line.starts_with('/') || !fs::is_directory(line)) {
        // A package that is new in head is no fault of base.
        if (side_ == Side::base) continue;
        throw Error("go list finds no such package: " + printable_line(line), go_list_fix);
      }
      const fs::path package = fs::weakly_canonical(line);
      if (!path_within(package, site_.tree)) {
        throw Error(quote(line) + " lies outside the repository, and is the same for both sides",
                    R"(name the project's own packages, as "./...")");
      }
      if (has_go_benchmarks(package)) found.insert(package.lexically_relative(folder_));
    }
    return found;
  }

  // Go's cache keeps a watch from seeing which sources went into a program, so Go is asked.
  std::optional<Doubt> doubt_of_sources(const std::vector<std::string>& patterns) {
    for (const std::string& line : list({"-deps", "-test", "-f", "{{.Dir}}"}, patterns)) {
      const auto inside = path_within(fs::weakly_canonical(line), site_.checkout);
      if (line.empty() || !inside || !fs::exists(site_.tree / *inside)) continue;
      return Doubt{WarningKind::checkout,
                   true,
                   {fmt::format("Go takes {} from your checkout, for both sides", quote(line)),
                    "use relative paths in go.mod and go.work"}};
    }
    return std::nullopt;
  }

  // Makes `listed.program` on this side, or says there why not.
  void build(const std::string& name, const fs::path& program, HarnessProgram& listed) {
    remove_tree(folder_ / program);
    const Command command{{"go", "test", "-c", "-vet=off", "-o", program,
                           "./" + listed.program.inner_folder.string()}};
    if (const auto failure = compiler_.run(runner_.launch_of(command))) {
      listed.faults[side_] = {
          FaultKind::build_failed,
          side_,
          {fmt::format("on {}, the tests of {} do not compile: go {}", name_of(side_), quote(name),
                       failure->cause),
           "repair them, or leave the package out with 'exclude'", failure->detail}};
    }
    // Build tags may leave a package with no tests, and then Go makes nothing.
    listed.is_on[side_] = fs::exists(folder_ / program);
  }

  [[nodiscard]] std::string path_to(const fs::path& program, const fs::path& package) const {
    return "." / (folder_ / program).lexically_relative((folder_ / package).lexically_normal());
  }

 private:
  // With -e, a package that does not compile is listed, and later fails by itself.
  std::vector<std::string> list(const Arguments& options, const Arguments& patterns) {
    const Command command =
        Command{{"go", "list", "-e"}}.followed_by(options).followed_by(patterns);
    const Answer answer = runner_.answer_to(compiler_.as_in_the_build(runner_.launch_of(command)));
    if (!answer.succeeded) throw Error("go list " + answer.failure, go_list_fix);
    return split(answer.output, '\n');
  }

  Side side_;
  Runner runner_;
  Compiler compiler_;
  workspace::Site site_;
  fs::path folder_;
};

}  // namespace

std::vector<HarnessProgram> build_go_packages(const Task& task,
                                              const std::vector<std::string>& patterns) {
  const workspace::Workspace& workspace = task.context.workspace_of(task.benchmark);
  Sides<GoTool> tools{{task, Side::base}, {task, Side::head}};
  HarnessProgram model{.harness = harness_named("go"),
                       .program = task.program,
                       .is_on = {false, false},
                       .faults = {workspace.tree(Side::base).fault}};
  Sides<std::set<fs::path>> found;
  for (const Side side : workspace.sides()) {
    try {
      if (model.faults[side]) continue;
      found[side] = tools[side].packages_with_benchmarks(patterns);
      if (const auto doubt = tools[side].doubt_of_sources(patterns))
        model.faults.head = raise(*doubt, heading_of(task.benchmark), model.remarks);
    } catch (const Error& error) {
      model.faults[side] = listing_fault(task.benchmark.name, side, error.problem());
    }
  }
  if (model.faults.head) return {model};

  std::set<fs::path> packages = found.head;
  packages.insert(found.base.begin(), found.base.end());
  std::vector<HarnessProgram> all;
  for (const fs::path& package : packages) {
    HarnessProgram& listed = all.emplace_back(model);
    const std::string name = task.benchmark.name + (package == "." ? "" : "/" + package.string());
    if (!task.context.selection.may_pick_under(name)) {
      listed.has_unlisted_cases = true;
      continue;
    }
    const fs::path program = fmt::format(".perfgate/{:.16}.test", git::hash_text(name));
    listed.prefix = package == "." ? "" : package.string() + "/";
    listed.program.inner_folder = package;
    listed.program.command = {{tools.head.path_to(program, package)}};
    task.context.progress.status(printable_line(name) + ": compiling", std::nullopt);
    for (const Side side : {Side::head, Side::base}) {
      if (found[side].contains(package) && !listed.faults.head)
        tools[side].build(name, program, listed);
    }
  }
  return all;
}

}  // namespace perfgate::workload
