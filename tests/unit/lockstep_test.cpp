#include "schedule/audits/lockstep.hpp"

#include <functional>

#include "support/catch.hpp"

namespace perfgate::testing {
namespace {

using os::Usage;
using schedule::Lockstep;
using schedule::Usages;

constexpr double free_memory = 1e9;

Usage busy(double seconds, double peak_bytes = 4e6) {
  return {seconds * 1.001, seconds, peak_bytes, 1};
}

// Follows the audit's own order of pairs. Solo times wobble by `noise`, in a cycle of three.
void play(Lockstep& audit, Usages solo, const std::function<Usages()>& lockstep, int pairs = 30,
          double noise = 0.01) {
  for (int i = 0, solos = 0; i < pairs; ++i) {
    if (!audit.solo_is_due()) {
      audit.add_round(std::vector(audit.lanes(), lockstep()));
      continue;
    }
    Usages wobbled = solo;
    const double factor = 1 + noise * (solos++ % 3 - 1);
    wobbled.head.wall_seconds *= factor;
    wobbled.head.cpu_seconds *= factor;
    audit.add_solo(wobbled);
  }
}

std::string finding(Usages solo, Usages lockstep, bool insisted = false) {
  Lockstep audit({0.05, insisted, free_memory});
  play(audit, solo, [&] { return lockstep; });
  return audit.is_confirmed() ? "confirmed" : audit.doubt().value_or("unconfirmed");
}

}  // namespace

TEST_CASE("lockstep is confirmed where solo pairs agree with it") {
  const Usages pair{busy(0.1), busy(0.102)};
  CHECK(finding(pair, pair) == "confirmed");
}

TEST_CASE(
    "what CPU time cannot show keeps a benchmark out of lockstep even if the policy insists") {
  const auto [head, reason] = GENERATE(table<Usage, std::string>({
      {{0.2, 0.1, 4e6, 2}, "head spends time waiting"},
      {{0.103, 0.1, 4e6, 2}, "one side waits more"},
      {{0.05, 0.1, 4e6, 3}, "head uses more than one core"},
      {{0.1, 0.1, 4e6, 500}, "head often blocks"},
      {busy(0.1, 6e8), "too much memory"},
      {busy(0.11), "disagree"},
  }));
  CHECK_THAT(finding({busy(0.1), head}, {busy(0.1), busy(0.1)}, GENERATE(false, true)),
             has(reason));
}

TEST_CASE("being kept off the CPU by a neighbour is not waiting") {
  const Usage preempted{0.15, 0.1, 4e6, 1};
  CHECK(finding({preempted, preempted}, {busy(0.1), busy(0.1)}) == "confirmed");
}

TEST_CASE("a poor bargain keeps a benchmark out of lockstep unless the policy insists") {
  const auto [pair, reason] = GENERATE(table<Usages, std::string>({
      {{busy(0.1), busy(0.1, 8e6)}, "memory differs"},
      {{busy(0.1), busy(0.15)}, "large enough"},
  }));
  CHECK_THAT(finding(pair, pair), has(reason));
  CHECK(finding(pair, pair, true) == "confirmed");
}

TEST_CASE("a copy that quits early beside another rules lockstep out") {
  CHECK_THAT(finding({busy(0.1), busy(0.1)}, {busy(0.1), busy(0.001)}), has("skips its work"));
}

TEST_CASE("noisy solo pairs confirm lockstep only when there are enough") {
  const Usages pair{busy(0.1), busy(0.1)};
  Lockstep audit({0.05, false, free_memory});
  play(
      audit, pair, [&] { return pair; }, 11, 0.25);
  CHECK(audit.awaits_solo_pairs());
  play(
      audit, pair, [&] { return pair; }, 200, 0.25);
  CHECK(audit.is_confirmed());
}

TEST_CASE("a loss of several percent that solo pairs do not show is not confirmed") {
  Lockstep audit({0.05, false, free_memory});
  play(
      audit, {busy(0.1), busy(0.1)},
      [] {
        return Usages{busy(0.1), busy(0.106)};
      },
      20, 0.06);
  CHECK(audit.awaits_solo_pairs());
}

TEST_CASE("a wait that is long in only some runs keeps a benchmark out of lockstep") {
  Lockstep audit({0.05, false, free_memory});
  const Usage usual{0.101, 0.1, 4e6, 2};
  for (int i = 0; i < 6; ++i)
    audit.add_solo({usual, i % 2 == 0 ? usual : Usage{0.12, 0.1, 4e6, 2}});
  CHECK_THAT(audit.doubt().value_or(""), has("waits more"));
}

TEST_CASE("a pass is not confirmed while solo pairs suggest a regression") {
  Lockstep audit({0.05, false, free_memory});
  play(
      audit, {busy(0.1), busy(0.108)},
      [] {
        return Usages{busy(0.1), busy(0.104)};
      },
      14, 0.03);
  CHECK(audit.awaits_solo_pairs());
}

TEST_CASE("solo pairs keep checking after lockstep is confirmed") {
  const Usages pair{busy(0.1), busy(0.1)};
  Lockstep audit({0.05, false, free_memory});
  play(audit, pair, [&] { return pair; });
  REQUIRE(audit.is_confirmed());
  play(
      audit, {busy(0.1), {0.05, 0.1, 4e6, 3}}, [&] { return pair; }, 10);
  CHECK_FALSE(audit.is_confirmed());
}

}  // namespace perfgate::testing
