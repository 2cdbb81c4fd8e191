#include "schedule/pairs/turns/turn_taking.hpp"

#include "schedule/pairs/clash.hpp"
#include "schedule/pairs/solo_signs.hpp"

namespace perfgate::schedule {
namespace {

using workload::Run;

// Of a turn's length. More could slow the other side's turn, or is work put off until then.
constexpr double most_background = 0.5;

// A JIT compiler spoils a pair now and then.
constexpr std::size_t fewest_flaws_to_give_up = 3;

Sides<std::optional<Mishap>> mishaps_in(const Sides<Run>& runs) {
  Sides<std::optional<Mishap>> mishaps;
  for (const Side side : both_sides) {
    if (const auto& fault = runs[side].fault) mishaps[side] = {*fault, runs[side].crashed};
  }
  return mishaps;
}

bool does_less(const std::vector<Reading>& now, const std::vector<Reading>& alone) {
  if (now.size() != alone.size()) return true;
  return !now.empty() && !now.front().values.empty() && !alone.front().values.empty() &&
         now.front().values.back() < alone.front().values.back() / 3;
}

}  // namespace

void TurnTaking::learn_from_the_first(const Sides<Run>& runs) {
  if (!bench_.workload.takes_turns()) return;
  for (const Side side : both_sides) first_[side] = runs[side].figures.results.readings;
  first_seconds_ = runs.base.usage.wall_seconds + runs.head.usage.wall_seconds;
  if (bench_.workload.findings().writes_a_shared_file)
    bench_.workload.forgo_turns(
        "it writes to a file outside its tree, which two copies would share");
  if (pairs_that_fit({{runs.base.usage, runs.head.usage}}, bench_.host.free_memory()) < 1)
    bench_.workload.forgo_turns("two copies would take too much memory");
}

void TurnTaking::observe(const Sides<Run>& runs) {
  const auto time_of = [&](Side side) {
    const auto& readings = runs[side].figures.results.readings;
    return readings.empty() || readings.front().values.empty() ? 0 : readings.front().values.back();
  };
  without_turns_.add(!runs.head.turns, time_of(Side::base), time_of(Side::head));
  if (bench_.workload.takes_turns() && without_turns_.has_failed(solo_resolution))
    bench_.workload.forgo_turns("pairs without turns show a larger loss");
}

std::optional<std::string> TurnTaking::flaw_in(const Sides<Run>& runs) const {
  for (const Side side : both_sides) {
    const auto& turns = runs[side].turns;
    if (does_less(runs[side].figures.results.readings, first_[side]))
      return "it does less work than in its first launch";
    if (turns && turns->benchmarks == 0) return "its harness does not wait for them";
    if (turns && turns->background > most_background)
      return name_of(side) + " goes on working between its turns";
  }
  return std::nullopt;
}

std::optional<Sides<Run>> TurnTaking::run_pair(workload::Order order, const Terms& terms) {
  workload::Workload& workload = bench_.workload;
  if (!workload.takes_turns() || !workload.can_run(Side::base) ||
      without_turns_.wants_a_plain_pair(solo_resolution))
    return std::nullopt;
  const auto run = [&](workload::Order each) {
    return workload.run_in_turns(each, bench_.host.quiet_core());
  };
  Sides<Run> runs = run(order);
  if (!runs.base.turns) return runs;  // Another workload had them run one after the other.
  if (runs.base.fault || runs.head.fault) {
    note_ = look_into(
        mishaps_in(runs), order, workload,
        {"while taking turns", [&](workload::Order each) { return mishaps_in(run(each)); }},
        terms.time_limit / first_seconds_);
    workload.forgo_turns("it fails when two copies run at once");
    return std::nullopt;
  }
  const auto flaw = flaw_in(runs);
  if (!flaw) {
    ++good_pairs_;
    return runs;
  }
  if (++flawed_pairs_ >= std::max(fewest_flaws_to_give_up, good_pairs_))
    workload.forgo_turns(*flaw);
  return std::nullopt;
}

Standing TurnTaking::standing() const {
  if (const std::string obstacle = bench_.workload.why_it_forgoes_turns(); !obstacle.empty())
    return {"the sides cannot take turns: " + obstacle, true, false, note_};
  if (good_pairs_ == 0) return {};
  return {"the sides can run at once and measure in short turns", true,
          bench_.workload.findings().works_alone};
}

}  // namespace perfgate::schedule
