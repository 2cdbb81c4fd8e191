#include "app/init/rehearsal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/init/products.hpp"
#include "app/init/survey.hpp"
#include "app/init/trial.hpp"
#include "util/regex.hpp"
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
  static const ByteRegex usage(R"((?im)^\W*usage\b|--help\b)");
  const double seconds = finished.usage.cpu_seconds;
  if (seconds < most_seconds_of_usage && RE2::PartialMatch(finished.tail, usage))
    return "only prints how to use it";
  static const ByteRegex no_test_passed(R"((?m)^\d+ (skipped|deselected|xfailed)\b.* in [\d.]+s)");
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

// Tries a starter's parts, and keeps what works.
class Rehearsal {
 public:
  Rehearsal(Starter& starter, const MeasuringRequest& request, Session& session)
      : starter_(starter), trial_(request, session), session_(session) {}

  void run() {
    std::vector<Products> products;
    for (Starter::Part& part : starter_.parts) {
      products.push_back(explore(part));
      vet(part);
    }
    if (!starter_.gates_something() && starter_.left_out.empty()) {
      for (std::size_t i = 0; i < products.size(); ++i) {
        add_sizes(starter_.parts[i], products[i]);
        vet(starter_.parts[i]);
      }
    }
    // With nothing to gate, the builds are kept for the benchmarks that the user will add.
    if (!starter_.gates_something()) return;
    std::erase_if(starter_.parts, [](const auto& part) { return part.benchmarks.empty(); });
    // One part's build may get in the way of another's.
    if (starter_.parts.size() > 1 &&
        std::ranges::any_of(starter_.parts, [](const auto& part) { return !part.build.empty(); })) {
      const Report report = trial_.run(starter_.parts);
      for (Starter::Part& part : starter_.parts) keep_what_worked(part, report);
    }
  }

 private:
  // Finds the benchmarks that only a build can show, and sees whether plain commands do any work.
  Products explore(Starter::Part& part) {
    const auto is_plain = [](const Starter::Benchmark& each) { return each.harness.empty(); };
    Products products;
    if (part.products.empty() && std::ranges::none_of(part.benchmarks, is_plain)) return products;
    const bool is_built = in_built_tree(part, [&] {
      std::erase_if(part.benchmarks, [&](Starter::Benchmark& each) { return !does_work(each); });
      if (!part.products.empty()) products = find_products(part, site(), trial_.files());
      if (!part.products.empty() && !part.makes_jars()) add_programs(part, products.programs);
    });
    if (is_built && part.makes_jars()) add_jars(part, products.jmh_jars);
    return products;
  }

  // False if the build fails.
  bool in_built_tree(Starter::Part& part, const std::function<void()>& work) {
    std::optional<Fault> fault;
    do {
      announce_build(part);
      trial_.build(part, [&](const workspace::Workspace& built) {
        workspace_ = built;
        fault = built.tree(Side::head).fault;
        if (!fault) work();
      });
    } while (fault && part.take_a_spare_build());
    if (fault) leave_out_the_build(part, *fault);
    return !fault;
  }

  static const Fault* fault_of(const Starter::Benchmark& benchmark, const Report& report) {
    const auto whole = std::ranges::find_if(report.results, [&](const Result& result) {
      return result.fault && result.benchmark == benchmark.name;
    });
    return whole == report.results.end() ? nullptr : &*whole->fault;
  }

  void vet(Starter::Part& part) {
    while (!part.benchmarks.empty()) {
      announce_build(part);
      const Report report = trial_.run({part});
      const Fault* const first = fault_of(part.benchmarks.front(), report);
      if (first != nullptr && first->kind == FaultKind::build_failed) {
        if (!part.take_a_spare_build()) leave_out_the_build(part, *first);
      } else if (first == nullptr ||
                 !ignore_what_pytest_cannot_load(part.benchmarks.front(), *first)) {
        return keep_what_worked(part, report);
      }
    }
  }

  // The benchmarks' folders may hold tests that need more than they do. False if it finds none.
  bool ignore_what_pytest_cannot_load(Starter::Benchmark& benchmark, const Fault& fault) {
    static const RE2 complaint(R"((?m)\| ERROR ([^\s:]+)(?: - .*)?$)");
    std::vector<std::string> options;
    for (const std::string& file : captures(fault.problem.detail, complaint)) {
      if (benchmark.command.mentions("--ignore=" + file)) continue;
      options.push_back("--ignore=" + file);
      leave_out({"pytest cannot load " + quote(file),
                 "if it has benchmarks, give it what it needs, and remove its --ignore",
                 options.size() == 1 ? fault.problem.detail : ""});
    }
    benchmark.command = benchmark.command.followed_by(options);
    return !options.empty();
  }

  void keep_what_worked(Starter::Part& part, const Report& report) {
    std::erase_if(part.benchmarks, [&](Starter::Benchmark& benchmark) {
      if (const Fault* const fault = fault_of(benchmark, report)) {
        leave_out(fault->problem);
        return true;
      }
      std::set<std::string> measured;
      for (const Result& result : report.results) {
        if (result.benchmark != benchmark.name &&
            !result.benchmark.starts_with(benchmark.name + "/"))
          continue;
        if (!result.fault) {
          measured.insert(result.benchmark);
        } else if (std::ranges::count(benchmark.excluded, glob_for(result.benchmark)) == 0) {
          leave_out(result.fault->problem);
          benchmark.excluded.push_back(glob_for(result.benchmark));
        }
      }
      if (!benchmark.harness.empty())
        benchmark.found = "Found " + count_of(measured.size(), "benchmark") + ".";
      if (!measured.empty()) return false;
      leave_out({"every benchmark of " + quote(benchmark.name) + " is skipped or fails",
                 "run them, and give them what they need"});
      return true;
    });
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
    std::vector<fs::path> modules;
    if (!in_built_tree(part,
                       [&] { modules = modules_with_jmh_classes(site().folder / part.folder); }))
      return true;
    for (const fs::path& module : modules) {
      const fs::path folder = module.empty() ? part.folder : part.folder / module;
      add_jmh(part, folder / "java",
              R"sh("target/test-classes:target/classes:$(cat target/classpath.txt)")sh", folder);
    }
    return !modules.empty();
  }

  static void add_jmh(Starter::Part& part, const fs::path& name, const std::string& class_path,
                      const fs::path& cwd) {
    Starter::Benchmark benchmark{.name = name,
                                 .command = shell_command("java -XX:MaxNewSize=32m -cp " +
                                                          class_path + " org.openjdk.jmh.Main"),
                                 .harness = "jmh",
                                 .cwd = cwd};
    benchmark.comment =
        "With a small young generation, a new JVM is warm sooner. Remove MaxNewSize if the\n"
        "benchmarks are about garbage collection.";
    part.benchmarks.push_back(std::move(benchmark));
  }

  void add_programs(Starter::Part& part, const std::vector<fs::path>& programs) {
    const std::size_t left_out_before = starter_.left_out.size();
    const std::vector<fs::path> chosen = worth_running(programs);
    std::size_t plain = 0;
    std::string narrower = part.build + part.target_option;
    for (const fs::path& program : chosen) {
      Starter::Benchmark benchmark{.name = name_for(part, program),
                                   .command = shell_command(shell_quote(("." / program).string())),
                                   .cwd = part.folder};
      // Only a benchmark program is worth asking: Catch2's may hold tests alone.
      if (RE2::PartialMatch(lower_case(program.string()), "bench|perf"))
        benchmark.harness = harness_of(benchmark);
      if (benchmark.harness.empty() && plain == most_plain_programs) {
        leave_out({quote(program.string()) + " was not tried, as three such programs are gated"});
      } else if (!benchmark.harness.empty() || does_work(benchmark)) {
        plain += benchmark.harness.empty() ? 1U : 0U;
        narrower += " " + shell_quote(program.filename().string());
        part.benchmarks.push_back(std::move(benchmark));
      }
    }
    if (!part.benchmarks.empty()) {
      if (!part.target_option.empty()) part.spare_builds = {std::exchange(part.build, narrower)};
    } else if (starter_.left_out.size() == left_out_before) {
      note_what_was_not_run(part, programs);
    }
  }

  void note_what_was_not_run(const Starter::Part& part, const std::vector<fs::path>& programs) {
    if (const fs::path file = native_benchmark_in(site().folder / part.folder); !file.empty()) {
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

  void announce_build(const Starter::Part& part) {
    if (!part.build.empty())
      session_.progress.step("trying the build on a copy: " + part.build_command());
  }

  void leave_out_the_build(Starter::Part& part, const Fault& fault) {
    leave_out({fmt::format("the {} build failed", part.kind),
               "correct the command under [build], or install what it needs",
               fault.problem.detail.substr(0, fault.problem.detail.rfind("\n  whole log: "))});
    part.benchmarks.clear();
  }

  [[nodiscard]] const workspace::Site& site() const { return workspace_.tree(Side::head).site; }

  std::string harness_of(Starter::Benchmark benchmark) {
    benchmark.command = benchmark.command.followed_by({"--help"});
    const workload::Harness* const harness =
        workload::harness_that_wrote(launch(benchmark, seconds_to_try).tail);
    return harness != nullptr ? harness->name : "";
  }

  // Notes what it found, or why it is left out.
  bool does_work(Starter::Benchmark& benchmark) {
    constexpr int tries_if_brief = 3;
    session_.progress.step("trying " + printable_line(benchmark.name));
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

  os::Finished launch(const Starter::Benchmark& benchmark, double timeout) {
    workspace::Isolation isolation = workspace_.isolation(Side::head, benchmark.env);
    const std::string text = benchmark.command.text();
    return session_.host.run({.arguments = benchmark.command.arguments(),
                              .directory = isolation.redirect(benchmark.cwd),
                              .environment = isolation.environment(),
                              .timeout = timeout,
                              .on_tick = [&] { session_.progress.status(text, std::nullopt); }});
  }

  Starter& starter_;
  Trial trial_;
  workspace::Workspace workspace_;  // Within `in_built_tree`.
  Session& session_;
};

}  // namespace

void rehearse(Starter& starter, const MeasuringRequest& request, Session& session) {
  Rehearsal(starter, request, session).run();
}

}  // namespace perfgate::app
