#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/scripted_gate.hpp"
#include "util/files.hpp"

// A corpus whose files run in lockstep, and its geometric mean.
namespace perfgate::testing {
namespace {

// The script is given the number of the file, from 1 to 6.
ScriptedRun gate_corpus(const std::function<Behaviour(const Call&, int)>& script,
                        const std::string& more_config = "") {
  const TemporaryFolder corpus;
  for (int file = 1; file <= 6; ++file) publish_file(corpus.path() / std::to_string(file), "");
  return run_scripted(
      fmt::format("[[benchmark]]\nname = 'c'\ncommand = ['app', '{{stem}}']\nfor_each = '{}/*'\n{}",
                  corpus.path().string(), more_config),
      [&](const Call& call) { return script(call, std::stoi(call.arguments.at(0))); });
}

auto on_every_file(double head_seconds, double noise) {
  return [=](const Call& call, int /*file*/) {
    return Behaviour{call.working(0.1, head_seconds).cpu_seconds * call.wobble(noise)};
  };
}

}  // namespace

TEST_CASE("the mean of a corpus comes from its files' lockstep pairs") {
  const ScriptedRun run = gate_corpus(on_every_file(0.1015, 0.08));
  const Result& mean = run.result("c/geomean", "wall_time");
  CHECK(mean.schedule == "lockstep");
  CHECK(mean.verdict == Verdict::regressed);
  CHECK_THAT(mean.change.value_or(0), near(0.015, 0.1));
  CHECK(gate_corpus(on_every_file(0.1015, 0.08), "[policy]\nschedule = 'interleaved'").seconds >
        run.seconds);
  CHECK(gate_corpus(on_every_file(0.1, 0.08)).report.verdict == Outcome::pass);
}

TEST_CASE("a sleep in one file of a corpus counts in the mean at its true size") {
  const ScriptedRun run = gate_corpus([](const Call& call, int file) {
    return Behaviour{.waiting_seconds = file == 3 && call.side == Side::head ? 0.1 : 0};
  });
  const Result& mean = run.result("c/geomean", "wall_time");
  CHECK(mean.verdict == Verdict::regressed);
  CHECK_THAT(mean.change.value_or(0), near(std::pow(2, 1.0 / 6) - 1));
}

TEST_CASE("a small loss that lockstep misses in every file still fails the mean") {
  const ScriptedRun run = gate_corpus([](const Call& call, int /*file*/) {
    return Behaviour{call.working(0.1, call.is_beside_another ? 0.1 : 0.102).cpu_seconds *
                     call.wobble(0.005)};
  });
  CHECK(run.result("c/geomean", "wall_time").verdict == Verdict::regressed);
}

}  // namespace perfgate::testing
