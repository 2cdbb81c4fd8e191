#include "app/init/rehearsal.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "app/init/products.hpp"
#include "app/init/survey.hpp"
#include "app/setup/setup.hpp"
#include "config/load_plan.hpp"
#include "git/export/export.hpp"
#include "util/units.hpp"
#include "workload/harness/harness.hpp"

namespace perfgate::app {
namespace {

constexpr std::size_t most_plain_programs = 3;
constexpr double seconds_to_try = 30;

// Why a launch that succeeded is no benchmark. Empty if it is one.
std::optional<std::string> lack_of_work(const os::Finished& finished) {
  constexpr double least_seconds = 0.01;
  constexpr double most_seconds_of_usage = 0.2;
  static const RE2 usage(R"((?im)^\W*usage\b|--help\b)", RE2::Latin1);
  const double seconds = finished.usage.cpu_seconds;
  if (seconds < most_seconds_of_usage && RE2::PartialMatch(finished.tail, usage))
    return "only prints how to use it";
  static const RE2 no_test_passed(R"((?m)^\d+ (skipped|deselected|xfailed)\b.* in [\d.]+s)",
                                  RE2::Latin1);
  if (RE2::PartialMatch(finished.tail, no_test_passed)) return "skips every test";
  if (seconds < least_seconds) return "does next to no work without arguments";
  return std::nullopt;
}

// As a word of the shell. The project's version is often in the name, and a change may raise it.
std::string of_any_version(const fs::path& jar) {
  static const RE2 versioned(R"((.*-)\d+(?:\.\d+)+(?:-SNAPSHOT)?([^/]*))");
  std::string start;
  std::string end;
  if (!RE2::FullMatch(jar.string(), versioned, &start, &end)) return shell_quote(jar.string());
  return shell_quote(start) + "*" + shell_quote(end);
}

bool gives_a_result(const workload::Item& item) {
  item.workload->get_ready({Side::head, Side::base});
  const workload::Run run = item.workload->run(Side::head);
  return !run.fault && !run.figures.results.readings.empty();
}

// Tries a starter's commands in one exported tree.
class Rehearsal {
 public:
  Rehearsal(Starter& starter, const git::Snapshot& files, const workspace::Workspace& workspace,
            Session& session)
      : starter_(starter),
        files_(files),
        workspaces_{{"", workspace}},
        site_(workspace.tree(Side::head).site),
        session_(session) {}

  void run() {
    std::vector<Products> products;
    for (Starter::Part& part : starter_.parts) products.push_back(try_part(part));
    if (!starter_.gates_something() && starter_.left_out.empty()) {
      for (std::size_t i = 0; i < products.size(); ++i) add_sizes(starter_.parts[i], products[i]);
    }
    // With nothing to gate, the builds are kept for the benchmarks that the user will add.
    if (starter_.gates_something())
      std::erase_if(starter_.parts, [](const auto& part) { return part.benchmarks.empty(); });
  }

 private:
  Products try_part(Starter::Part& part) {
    const auto started = fs::file_time_type::clock::now() - std::chrono::seconds(1);
    if (const auto failure = failure_to_build(part)) {
      leave_out(*failure);
      part.benchmarks.clear();
      return {};
    }
    std::erase_if(part.benchmarks, [&](Starter::Benchmark& each) { return !works(each); });
    if (part.products.empty()) return {};
    Products products = find_products(part, site_, files_, started);
    part.makes_jars() ? add_jars(part, products.jmh_jars) : add_programs(part, products.programs);
    return products;
  }

  void add_jars(Starter::Part& part, const std::vector<fs::path>& jars) {
    if (jars.empty() && (part.kind != "Maven" || !add_class_folders(part))) {
      leave_out(
          {fmt::format("the {} project has benchmarks for JMH, and makes no jar that runs them",
                       part.kind),
           jmh_by_hand});
    }
    std::set<fs::path> folders;
    for (const fs::path& jar : jars) {
      if (!folders.insert(jar.parent_path()).second) continue;
      fs::path module = jar.parent_path().parent_path();
      if (part.kind == "Gradle") module = module.parent_path();
      add_jmh(part, part.folder / module / "java", of_any_version(jar), part.folder);
    }
  }

  // Benchmarks among a module's tests get into no jar. False if no module has any.
  bool add_class_folders(Starter::Part& part) {
    part.build =
        "mvn -B -q test-compile dependency:build-classpath -Dmdep.outputFile=target/classpath.txt";
    if (const auto failure = failure_to_build(part)) {
      leave_out(*failure);
      return true;
    }
    const std::vector<fs::path> modules = modules_with_jmh_classes(site_.folder / part.folder);
    for (const fs::path& module : modules) {
      const fs::path folder = module.empty() ? part.folder : part.folder / module;
      add_jmh(part, folder / "java",
              R"sh("target/test-classes:target/classes:$(cat target/classpath.txt)")sh", folder);
    }
    return !modules.empty();
  }

  void add_jmh(Starter::Part& part, const fs::path& name, const std::string& class_path,
               const fs::path& cwd) {
    Starter::Benchmark benchmark{.name = name,
                                 .command = shell_command("java -XX:MaxNewSize=32m -cp " +
                                                          class_path + " org.openjdk.jmh.Main"),
                                 .harness = "jmh",
                                 .cwd = cwd};
    if (!works(benchmark)) return;
    benchmark.found +=
        "\nWith a small young generation, a new JVM is warm sooner. Remove MaxNewSize if the\n"
        "benchmarks are about garbage collection.";
    part.benchmarks.push_back(std::move(benchmark));
  }

  void add_programs(Starter::Part& part, const std::vector<fs::path>& programs) {
    const std::size_t left_out_before = starter_.left_out.size();
    const std::vector<fs::path> chosen = worth_running(programs);
    std::size_t plain = 0;
    Starter::Part narrower = part;
    narrower.build += part.target_option;
    for (const fs::path& program : chosen) {
      Starter::Benchmark benchmark{.name = name_for(part, program),
                                   .command = shell_command(shell_quote(("." / program).string())),
                                   .cwd = part.folder};
      // Only a benchmark program is worth asking: Catch2's may hold tests alone.
      if (RE2::PartialMatch(lower_case(program.string()), "bench|perf"))
        benchmark.harness = harness_of(benchmark);
      if (benchmark.harness.empty() && plain == most_plain_programs) {
        leave_out({quote(program.string()) + " was not tried, as three such programs are gated"});
      } else if (works(benchmark)) {
        plain += benchmark.harness.empty() ? 1U : 0U;
        narrower.build += " " + shell_quote(program.filename().string());
        part.benchmarks.push_back(std::move(benchmark));
      }
    }
    if (!part.benchmarks.empty()) {
      if (!part.target_option.empty() && !failure_to_build(narrower)) part.build = narrower.build;
    } else if (starter_.left_out.size() == left_out_before) {
      note_what_was_not_run(part, programs);
    }
  }

  void note_what_was_not_run(const Starter::Part& part, const std::vector<fs::path>& programs) {
    if (const fs::path file = native_benchmark_in(site_.folder / part.folder); !file.empty()) {
      leave_out({quote((part.folder / file).string()) +
                     " looks like a benchmark, and the build makes no program of it",
                 "add the option or the target that builds it to [build], and name that program"});
    } else if (std::ranges::any_of(programs, [](const fs::path& each) {
                 return lower_case(each.string()).find("test") == std::string::npos;
               })) {
      leave_out({fmt::format("the build makes {}, and none is named as a benchmark",
                             count_of(programs.size(), "program"))});
    }
  }

  static void add_sizes(Starter::Part& part, const Products& products) {
    for (const fs::path& file : products.libraries) {
      if (part.benchmarks.size() < most_plain_programs)
        part.benchmarks.push_back({.name = name_for(part, file), .size = part.folder / file});
    }
  }

  static std::string name_for(const Starter::Part& part, const fs::path& file) {
    const fs::path short_name = part.folder / file.filename();
    const bool is_taken = std::ranges::any_of(
        part.benchmarks, [&](const auto& each) { return each.name == short_name; });
    return is_taken ? part.folder / file : short_name;
  }

  void leave_out(Problem problem) {
    session_.progress.step("left out: " + problem.cause);
    starter_.left_out.push_back(std::move(problem));
  }

  std::optional<Problem> failure_to_build(const Starter::Part& part) {
    if (part.build.empty()) return std::nullopt;
    session_.progress.step("trying the build on a copy: " + part.build_command());
    const auto finished =
        launch({.command = shell_command(part.build_command())}, config::Build().timeout);
    if (!finished.failure) return std::nullopt;
    return Problem{fmt::format("the {} build {}", part.kind, *finished.failure),
                   "correct the command under [build], or install what it needs",
                   finished.last_lines(20)};
  }

  std::string harness_of(Starter::Benchmark benchmark) {
    benchmark.command = benchmark.command.followed_by({"--help"});
    const workload::Harness* const harness =
        workload::harness_that_wrote(launch(benchmark, seconds_to_try).tail);
    return harness != nullptr ? harness->name : "";
  }

  // Notes what it found, or why it is left out.
  bool works(Starter::Benchmark& benchmark) {
    session_.progress.step("trying " + printable_line(benchmark.name));
    return benchmark.harness.empty() ? does_work(benchmark) : lists_benchmarks(benchmark);
  }

  bool does_work(Starter::Benchmark& benchmark) {
    constexpr int tries_if_brief = 3;
    os::Finished finished = launch(benchmark, seconds_to_try);
    // A cold start can pass for work.
    for (int tries = 1; tries < tries_if_brief && finished.usage.wall_seconds < 1 &&
                        !finished.failure && !lack_of_work(finished);
         ++tries)
      finished = launch(benchmark, seconds_to_try);
    const auto reason = finished.failure ? finished.failure : lack_of_work(finished);
    if (reason) {
      leave_out({quote(benchmark.command.text()) + " " + *reason,
                 "give it a [[benchmark]] with the arguments and the input for typical work",
                 finished.last_lines(finished.failure ? 10 : 0)});
    }
    benchmark.found = "It took " + format_value(finished.usage.wall_seconds, "s") + ".";
    return !reason;
  }

  // In just the way that `compare` will.
  bool lists_benchmarks(Starter::Benchmark& benchmark) {
    const config::Plan plan =
        config::parse_plan(to_toml(benchmark), config::config_name, workload::kinds());
    workload::Context context{session_.host, session_.progress, workspaces_};
    const auto items = workload::items_of({&plan.benchmarks.front()}, context);
    const Measured& whole = items.front().measured;
    // These are programs of their own, which cost the others nothing.
    for (const Series& series : whole.series) {
      if (!series.fault) continue;
      leave_out(series.fault->problem);
      benchmark.excluded.push_back(glob_for(series.subject.benchmark));
    }
    const auto cases = std::span(items).subspan(1);
    benchmark.found = "Found " + count_of(cases.size(), "benchmark") + ".";
    if (!whole.fault && std::ranges::any_of(cases, gives_a_result)) return true;
    leave_out(whole.fault
                  ? whole.fault->problem
                  : Problem{"every benchmark of " + quote(benchmark.name) + " is skipped or fails",
                            "run them, and give them what they need"});
    return false;
  }

  os::Finished launch(const Starter::Benchmark& benchmark, double timeout) {
    workspace::Isolation isolation = workspaces_.at("").isolation(Side::head, benchmark.env);
    const std::string text = benchmark.command.text();
    return session_.host.run({.arguments = benchmark.command.arguments(),
                              .directory = isolation.redirect(benchmark.cwd),
                              .environment = isolation.environment(),
                              .timeout = timeout,
                              .on_tick = [&] { session_.progress.status(text, std::nullopt); }});
  }

  Starter& starter_;
  const git::Snapshot& files_;
  workspace::Workspaces workspaces_;
  workspace::Site site_;
  Session& session_;
};

}  // namespace

void rehearse(Starter& starter, Session& session) {
  Progress& progress = session.progress;
  const git::Repository repository = session.repository();
  const workspace::Project project = project_of({}, repository.root(), {}, progress);
  const git::Snapshot files = repository.working_files();
  const TemporaryFolder scratch;
  const fs::path entry = fs::canonical(scratch.path());
  const fs::path tree = entry / "tree";
  git::export_files(files, tree, progress);
  git::write_metadata(git::stores_of(files), files, tree);
  workspace::Workspace workspace{.has_base = false, .environment = project.environment};
  workspace.trees.head.site = {project.checkout, entry, tree,
                               project.folder.empty() ? tree : tree / project.folder,
                               entry / "tmp"};
  fs::create_directory(workspace.trees.head.site.tmp);
  Rehearsal(starter, files, workspace, session).run();
}

}  // namespace perfgate::app
