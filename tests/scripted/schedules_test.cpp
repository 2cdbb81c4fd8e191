#include "support/catch.hpp"
#include "support/scripted_gate.hpp"

// Which schedule a benchmark gets, and what its audit lets through.
namespace perfgate::testing {
namespace {

Behaviour wobbling(const Call& call, double head_seconds, double noise = 0.03) {
  Behaviour behaviour = call.working(0.1, head_seconds);
  behaviour.cpu_seconds *= call.wobble(noise);
  return behaviour;
}

std::size_t pairs_by(const ScriptedRun& run, const std::string& schedule) {
  const auto& samples = run.measurements.benchmarks.at(0).samples;
  return static_cast<std::size_t>(
      std::count_if(samples.begin(), samples.end(),
                    [&](const Sample& sample) { return sample.schedule == schedule; }));
}

const std::string tight = timed_program("a") + "[policy]\nthreshold = '1%'\n";

}  // namespace

TEST_CASE("lockstep engages by default and catches what solo noise would hide") {
  const auto script = [](const Call& call) { return wobbling(call, 0.102); };
  const ScriptedRun run = run_scripted(tight, script);
  const Result& result = run.result("a", "wall_time");
  CHECK(result.schedule == "lockstep");
  CHECK(result.verdict == Verdict::regressed);
  CHECK_THAT(result.change.value_or(0), near(0.02));
  CHECK(result.sides.head.sharp.size() == pairs_by(run, "lockstep"));
  CHECK(result.sides.head.samples.size() + 1 == pairs_by(run, "interleaved"));
  CHECK(run.result("a", "peak_rss").sides.head.sharp.at(0) == 4e6);
  for (const Call& call : run.calls) CHECK((call.core >= 0) == (call.number >= 2));

  const ScriptedRun solo = run_scripted(tight + "schedule = 'interleaved'", script);
  CHECK(pairs_by(solo, "lockstep") == 0);
  CHECK(solo.seconds > 1.5 * run.seconds);
}

TEST_CASE("what lockstep cannot see still fails at its true size") {
  struct Blindness {
    Behaviour base, head;
    double change;
    const char* reason;
  };
  const Blindness blind =
      GENERATE(Blindness{{}, {.waiting_seconds = 0.02}, 0.2, "head spends time waiting"},
               Blindness{{.threads = 2}, {}, 1, "base uses more than one core"});
  const ScriptedRun run = run_scripted(tight + "schedule = 'lockstep'", [&](const Call& call) {
    return call.side == Side::base ? blind.base : blind.head;
  });
  const Result& result = run.result("a", "wall_time");
  CHECK(run.report.verdict == Outcome::fail);
  CHECK_THAT(result.change.value_or(0), near(blind.change));
  CHECK(result.schedule_reason == blind.reason);
  CHECK(pairs_by(run, "lockstep") == 0);
}

TEST_CASE("lockstep pairs that solo pairs refute are not judged") {
  const ScriptedRun run = run_scripted(tight, [](const Call& call) {
    return wobbling(call, call.is_beside_another ? 0.1 : 0.11, 0.005);
  });
  const Result& result = run.result("a", "wall_time");
  CHECK(pairs_by(run, "lockstep") > 0);
  CHECK(result.sides.head.sharp.empty());
  CHECK_THAT(result.schedule_reason, has("solo runs and lockstep disagree"));
  CHECK(result.verdict == Verdict::regressed);
}

TEST_CASE("two copies that clash get their verdict from solo pairs") {
  const ScriptedRun run = run_scripted(tight, [](const Call& call) {
    Behaviour behaviour = wobbling(call, 0.1, 0);
    if (call.is_beside_another && call.side == Side::base)
      behaviour.failure = "exited with status 1";
    return behaviour;
  });
  CHECK(run.report.verdict == Outcome::pass);
  CHECK(pairs_by(run, "lockstep") == 0);
  CHECK_THAT(run.result("a", "wall_time").schedule_reason, has("two copies"));
}

TEST_CASE("a command that is too short to take turns is interleaved") {
  const ScriptedRun run = run_scripted(tight, [](const Call&) { return Behaviour{0.002}; });
  CHECK_THAT(run.result("a", "wall_time").schedule_reason, has("too short"));
  CHECK(pairs_by(run, "lockstep") == 0);
}

TEST_CASE("solo pairs keep to one core only if they are short and have one thread") {
  const auto [behaviour, is_held] = GENERATE(table<Behaviour, bool>(
      {{{0.1}, true}, {{2}, false}, {{.cpu_seconds = 0.1, .threads = 2}, false}}));
  const ScriptedRun run = run_scripted(tight + "schedule = 'interleaved'",
                                       [own = behaviour](const Call&) { return own; });
  CHECK((run.calls.back().core >= 0) == is_held);
}

TEST_CASE("a sample knows its order and its time") {
  const ScriptedRun run = run_scripted(timed_program("a") + "[policy]\nruns = 6",
                                       [](const Call& call) { return call.working(1, 2); });
  const auto& samples = run.measurements.benchmarks.at(0).samples;
  REQUIRE(samples.size() == 7);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    CHECK(samples[i].first == run.calls.at(2 * i).side);
    CHECK(samples[i].start == 3.0 * static_cast<double>(i));
    CHECK(samples[i].seconds == 3);
  }
}

}  // namespace perfgate::testing
