#include "app/init/rehearsal.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "app/setup/setup.hpp"
#include "git/export/export.hpp"
#include "os/process/run.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "workload/harness/harness.hpp"

namespace perfgate::app {
namespace {

constexpr std::size_t most_benchmarks = 3;
constexpr double seconds_to_try = 30;

// What a build made, by paths from the config's folder.
struct Products {
  std::vector<fs::path> programs;
  std::vector<fs::path> libraries;
};

Products find_products(const Starter& starter, const workspace::Site& site,
                       const git::Snapshot& sources, fs::file_time_type built) {
  // Build tools leave programs of their own, from their tests of the compiler.
  static const RE2 scaffolding(R"((^|/)(CMakeFiles|_deps|meson-private|subprojects|\.[^/]*)/)");
  Products products;
  for (const auto& item : fs::recursive_directory_iterator(site.folder)) {
    const fs::path path = item.path().lexically_relative(site.folder);
    const auto is_in = [&](const std::string& glob) {
      return path_matches(glob, path) && (glob == "**" || !path_matches(glob, path.parent_path()));
    };
    const auto source = sources.find(item.path().lexically_relative(site.tree));
    // libz.so keeps its name from one version to the next, and libz.so.1.3 does not.
    const Library library = library_kind(path);
    const bool stable_name =
        library == Library::shared ? path.extension() == ".so" : !item.is_symlink();
    if (!stable_name || !item.is_regular_file() || RE2::PartialMatch(path.string(), scaffolding) ||
        (source != sources.end() &&
         !(source->second.untracked && item.last_write_time() >= built)) ||
        std::ranges::none_of(starter.products, is_in)) {
      continue;
    }
    if (library != Library::none) {
      products.libraries.push_back(path);
    } else if ((item.status().permissions() & fs::perms::owner_exec) != fs::perms::none) {
      products.programs.push_back(path);
    }
  }
  std::ranges::sort(products.programs);
  std::ranges::sort(products.libraries);
  return products;
}

// Only a program that is named as a benchmark, or is the only one, is run without being asked for.
std::vector<fs::path> worth_running(std::vector<fs::path> programs) {
  const auto named = [](const fs::path& path, const char* pattern) {
    return RE2::PartialMatch(lower_case(path.string()), pattern);
  };
  std::vector<fs::path> benchmarks;
  std::ranges::copy_if(programs, std::back_inserter(benchmarks),
                       [&](const fs::path& path) { return named(path, "bench|perf"); });
  if (!benchmarks.empty()) return benchmarks;
  if (programs.size() > 1)
    std::erase_if(programs, [&](const fs::path& path) { return named(path, "test"); });
  if (programs.size() > 1) programs.clear();
  return programs;
}

// Tries a starter's commands in one exported tree.
class Rehearsal {
 public:
  Rehearsal(const workspace::Project& project, workspace::Site site, Progress& progress)
      : project_(project), site_(std::move(site)), progress_(progress) {}

  void run(Starter& starter, const git::Snapshot& files) {
    const auto started = fs::file_time_type::clock::now() - std::chrono::seconds(1);
    if (!starter.build.empty()) build(starter.build);
    for (const Starter::Benchmark& benchmark : starter.benchmarks) {
      Starter::Benchmark tried = benchmark;
      if (!benchmark.harness.empty())
        tried.command = benchmark.command.followed_by({"-test.list=^Benchmark"});
      if (const auto failure = failure_of(tried)) throw Error(*failure);
    }
    if (!starter.benchmarks.empty()) return;

    const Products products = find_products(starter, site_, files, started);
    for (const fs::path& program : worth_running(products.programs)) {
      Starter::Benchmark benchmark{.command = shell_command(shell_quote(("." / program).string()))};
      if (starter.benchmarks.size() == most_benchmarks) break;
      // Only a benchmark program is worth asking: Catch2's may hold tests alone.
      if (RE2::PartialMatch(lower_case(program.string()), "bench|perf"))
        benchmark.harness = harness_of(benchmark.command);
      if (const auto failure = benchmark.harness.empty() ? failure_of(benchmark) : std::nullopt) {
        progress_.step(failure->cause + ", so it is left out");
      } else {
        add(starter, benchmark, program);
      }
    }
    if (!starter.benchmarks.empty()) return;
    for (const auto& files_of_a_kind : {products.libraries, products.programs}) {
      for (const fs::path& file : files_of_a_kind) {
        if (starter.benchmarks.size() < most_benchmarks) add(starter, {.size = file}, file);
      }
    }
    if (starter.benchmarks.empty()) throw Error("the build made no program and no library", "");
  }

 private:
  static void add(Starter& starter, Starter::Benchmark benchmark, const fs::path& file) {
    const bool taken = std::ranges::any_of(
        starter.benchmarks, [&](const auto& each) { return each.name == file.filename(); });
    benchmark.name = taken ? file : file.filename();
    starter.benchmarks.push_back(std::move(benchmark));
  }

  void build(const std::string& command) {
    progress_.step("trying the build on a copy: " + command);
    const auto finished = launch(shell_command(command), config::Build().timeout);
    if (finished.failure)
      throw Error("the build " + *finished.failure + finished.last_lines(20), "");
  }

  std::string harness_of(const Command& command) {
    const workload::Harness* const harness =
        workload::harness_that_wrote(launch(command.followed_by({"--help"}), seconds_to_try).tail);
    return harness != nullptr ? harness->name : "";
  }

  std::optional<Problem> failure_of(const Starter::Benchmark& benchmark) {
    progress_.step("trying " + benchmark.command.text());
    const auto finished = launch(benchmark.command, seconds_to_try, benchmark.cwd, benchmark.env);
    if (!finished.failure) return std::nullopt;
    return Problem{quote(benchmark.command.text()) + " " + *finished.failure, "",
                   finished.last_lines(10)};
  }

  os::Finished launch(const Command& command, double timeout, const fs::path& cwd = {},
                      const Environment& env = {}) {
    workspace::Isolation isolation(site_, {site_.tree}, project_.environment, env);
    return os::run({.arguments = command.arguments(),
                    .directory = isolation.redirect(cwd),
                    .environment = isolation.environment(),
                    .timeout = timeout,
                    .on_tick = [&] { progress_.status(command.text(), std::nullopt); }});
  }

  const workspace::Project& project_;
  workspace::Site site_;
  Progress& progress_;
};

}  // namespace

void rehearse(Starter& starter, Session& session) {
  Progress& progress = session.progress;
  const git::Repository repository = session.repository();
  const workspace::Project project = project_of({}, repository.root(), {}, progress);
  const git::Snapshot files = repository.working_files();
  const TemporaryFolder scratch;
  const fs::path tree = scratch.path() / "tree";
  git::export_files(files, tree, progress);
  git::write_metadata(git::stores_of(files), files, tree);
  const fs::path folder = project.folder.empty() ? tree : tree / project.folder;
  Rehearsal(project, {project.checkout, scratch.path(), tree, folder, scratch.path()}, progress)
      .run(starter, files);
}

}  // namespace perfgate::app
