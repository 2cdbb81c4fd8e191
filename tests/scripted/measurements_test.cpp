#include <unistd.h>

#include <sstream>

#include "cli/run.hpp"
#include "model/json/measurements.hpp"
#include "model/json/report.hpp"
#include "policy/verdict/judge.hpp"
#include "report/terminal.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/sandbox.hpp"
#include "support/scripted_gate.hpp"

namespace perfgate::testing {

TEST_CASE("measurements that were saved and loaded give the same report") {
  const ScriptedRun run = run_scripted(
      timed_program("a") + timed_program("broken") + timed_program("p", "format = 'callgrind'"),
      [](const Call& call) {
        Behaviour behaviour = call.working(0.1 / 3, 0.102 / 3);
        behaviour.prints = read_file(PERFGATE_SOURCE_DIR "/tests/profiles/callgrind.txt");
        if (call.program == "broken")
          behaviour = {.prints = "\"\xff\n", .failure = "exited with status 3"};
        return behaviour;
      });
  REQUIRE(run.result("a", "wall_time").schedule == "lockstep");
  const std::string saved = to_json(run.measurements);
  const Measurements loaded = measurements_from_json(saved, "saved");
  CHECK(to_json(loaded) == saved);
  CHECK(loaded.benchmarks.at(0).series.at(0).values.head ==
        run.series("a", "wall_time").values.head);
  CHECK(loaded.benchmarks.at(2).profiles.has_value());
  CHECK(to_json(policy::judge(loaded, run.policy)) == to_json(run.report));

  CHECK_THAT(error_of([&] { measurements_from_json(saved.substr(0, 999), "cut"); }),
             has("cut:1") && has("cut off"));
  CHECK_THAT(error_of([&] { measurements_from_json(to_json(run.report), "report"); }),
             has("version"));
}

TEST_CASE("head can be measured alone") {
  const ScriptedRun run = run_scripted(
      timed_program("a", "setup = ['s']") + "[policy]\nmin_runs = 10",
      [](const Call&) { return Behaviour(); }, {}, false);
  for (const Call& call : run.calls) CHECK(call.side == Side::head);
  CHECK_FALSE(run.measurements.benchmarks.at(0).fault);
  CHECK(run.report.verdict == Outcome::pass);
  CHECK(run.result("a", "wall_time").verdict == Verdict::ok);
  CHECK(run.log == "[1/1] a: 11 runs in 1.1 s\n");
  CHECK_THAT(report::to_terminal(run.report, false), has(" 10  ok") && !has("0/10"));
}

TEST_CASE("the whole program runs on a scripted host") {
  const Sandbox box;
  box.write("perfgate.toml", "build.command = ['make']\n" + timed_program("./app"));
  box.commit_change("app", "20", "30");
  ScriptedHost host([](const os::Launch& launch, std::size_t /*at_once*/) {
    const fs::path app = launch.directory / "app";
    return Behaviour{.cpu_seconds = std::stod(read_file(app)),
                     .uses = {{{{app, os::Use::executed}}}}};
  });
  std::ostringstream out;
  std::ostringstream err;
  const fs::path before = fs::current_path();
  fs::current_path(box.repository());
  const int status =
      cli::run({"compare", "HEAD~1", "HEAD", "--cache-dir", box.outside()}, out, err, host);
  fs::current_path(before);
  CHECK(status == 1);
  CHECK_THAT(out.str(), has("FAIL: './app' regressed: wall_time +50.0%"));
  CHECK_THAT(err.str(), has("head: built in 30 s"));
}

}  // namespace perfgate::testing
