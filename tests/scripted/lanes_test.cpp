#include <set>

#include "support/catch.hpp"
#include "support/scripted_gate.hpp"
#include "util/text.hpp"

// Lockstep pairs on several cores at once, and copies that crowd each other.
namespace perfgate::testing {
namespace {

const std::string one_tight_program = timed_program("a") + "[policy]\nthreshold = '2%'\n";

Behaviour unchanged_work(const Call& call) {
  return {0.1 * call.wobble(0.03)};
}

bool used_lanes(const ScriptedRun& run) {
  return std::ranges::any_of(run.calls, &Call::is_beside_another_pair);
}

}  // namespace

TEST_CASE("lockstep pairs use every core unless jobs says otherwise") {
  const ScriptedRun both = run_scripted(one_tight_program, unchanged_work);
  const ScriptedRun one = run_scripted(one_tight_program, unchanged_work, {.jobs = 1});
  const ScriptedRun many = run_scripted(one_tight_program, unchanged_work, {.jobs = 64});
  for (const ScriptedRun* const run : {&both, &one})
    CHECK(run->result("a", "wall_time").verdict == Verdict::ok);
  CHECK_THAT(both.result("a", "wall_time").schedule_reason, has("up to 2 pairs ran at once"));
  CHECK_FALSE(used_lanes(one));
  CHECK(both.seconds < 0.7 * one.seconds);
  CHECK(many.seconds == both.seconds);

  const auto round = std::ranges::find_if(both.calls, &Call::is_beside_another_pair);
  REQUIRE(both.calls.end() - round >= 4);
  std::set<std::pair<int, Side>> places;
  for (const Call& call : std::span(round, 4)) places.emplace(call.core, call.side);
  CHECK(places.size() == 4);
}

TEST_CASE("a benchmark that writes a file or fills memory keeps to one core") {
  const bool writes = GENERATE(true, false);
  const ScriptedRun run = run_scripted(one_tight_program, [&](const Call& call) {
    Behaviour behaviour = unchanged_work(call);
    if (writes) behaviour.writes = "scratch";
    if (!writes) behaviour.peak_bytes = 1.5e9;
    return behaviour;
  });
  CHECK(run.result("a", "wall_time").schedule == "lockstep");
  CHECK_FALSE(used_lanes(run));
}

TEST_CASE("a crash that takes two copies of head is excused and shown") {
  const ScriptedRun run = run_scripted(one_tight_program, [](const Call& call) {
    if (call.side == Side::base || !call.is_beside_another_pair) return Behaviour();
    return Behaviour{.failure = "was killed by SIGABRT", .crashed = true};
  });
  CHECK(run.report.verdict == Outcome::pass);
  CHECK_THAT(join(run.result("a", "wall_time").notes, " "), has("SIGABRT") && has("--jobs 1"));
}

TEST_CASE("pairs that disturb each other give way to one at a time") {
  const ScriptedRun run = run_scripted(one_tight_program, [](const Call& call) {
    Behaviour behaviour = call.working(0.1, 0.103);
    behaviour.cpu_seconds *= call.wobble(0.03);
    if (call.is_beside_another_pair) behaviour.cpu_seconds += 0.1;
    return behaviour;
  });
  const Result& result = run.result("a", "wall_time");
  CHECK(used_lanes(run));
  CHECK(result.schedule == "lockstep");
  CHECK(result.verdict == Verdict::regressed);
  CHECK_THAT(result.change.value_or(0), near(0.03));
}

TEST_CASE("crowding that shrinks a loss to below the threshold gives no pass") {
  const double crowding = GENERATE(0.03, 0.06, 0.1, 0.3);
  const double noise = GENERATE(0.01, 0.1);
  const ScriptedRun run = run_scripted(one_tight_program, [&](const Call& call) {
    Behaviour behaviour = call.working(0.1, 0.1025);
    behaviour.cpu_seconds *= call.wobble(noise);
    if (call.is_beside_another) behaviour.cpu_seconds += crowding;
    return behaviour;
  });
  CHECK(run.result("a", "wall_time").verdict != Verdict::ok);
}

TEST_CASE("crowded copies still pass where solo pairs leave no room for a loss") {
  const ScriptedRun run = run_scripted(one_tight_program, [](const Call& call) {
    return Behaviour{call.is_beside_another ? 0.14 : 0.1 * call.wobble(0.05)};
  });
  const Result& result = run.result("a", "wall_time");
  CHECK(result.verdict == Verdict::ok);
  CHECK_THAT(result.schedule_reason, has("slow each other by"));
}

}  // namespace perfgate::testing
