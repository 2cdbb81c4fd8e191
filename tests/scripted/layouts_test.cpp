#include <random>

#include "config/policy/load_policy.hpp"
#include "policy/verdict/judge.hpp"
#include "schedule/suite.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/scripted_gate.hpp"

namespace perfgate::testing {
namespace {

struct Linking {
  double as_built = 1.08;  // Head's score over base's, as are the next two.
  double really = 1;
  double luck = 0.03;  // The deviation of one side's score among layouts.
  double seconds = 0.05;
  std::optional<double> budget;
  bool is_timed = false;  // From outside, and then its sides cost the same in lockstep.
};

// A program whose score depends on which layout is in place.
class LuckyProgram final : public workload::Workload {
 public:
  LuckyProgram(const Measured& heading, const Linking& linking, os::Host& host)
      : Workload({.heading = heading, .subjects = {heading.main}},
                 {.reports_figures = !linking.is_timed}, host),
        linking_(linking),
        scores_{1, linking.as_built} {}

  os::Launch launch(Side side, const workload::PairSpec& /*spec*/) override {
    return {.arguments = {"run", std::to_string(scores_[side])}};
  }
  std::vector<workload::Run> read(Side side, const workload::PairSpec& /*spec*/,
                                  os::Finished finished) override {
    const Reading score{{whole_.heading.name}, whole_.heading.main.metric, {scores_[side]}};
    return {workload::Run{.figures = {{score}}, .usage = finished.usage}};
  }

  workload::Layouts* layouts(const workload::LayoutRequest& request) override {
    return &shuffles_.emplace(*this, request.seed);
  }

 private:
  struct Shuffles final : workload::Layouts {
    Shuffles(LuckyProgram& owner, std::uint64_t seed) : program(owner), random(seed) {}

    [[nodiscard]] bool move_anything() const override { return true; }
    void during(std::size_t /*number*/, const std::function<void()>& pair) override {
      program.host_.run({.arguments = {"link"}, .timeout = 1e9});
      std::lognormal_distribution<double> luck(0, program.linking_.luck);
      const Sides<double> as_built =
          std::exchange(program.scores_, {luck(random), luck(random) * program.linking_.really});
      pair();
      program.scores_ = as_built;
    }

    LuckyProgram& program;
    std::mt19937_64 random;
  };

  Linking linking_;
  Sides<double> scores_;
  std::optional<Shuffles> shuffles_;
};

Report gate_with(const Linking& linking, std::uint64_t seed = 1) {
  const policy::Policy policy =
      config::load_policy(plan_of(scoring_program("b") + "[policy]\nthreshold = '2%'").policy, {});
  ScriptedHost host([&](const os::Launch& launch, std::size_t at_once) {
    if (launch.arguments.front() == "link") return Behaviour{linking.seconds};
    const bool shows = linking.is_timed && at_once == 1;
    return Behaviour{0.05 * (shows ? std::stod(launch.arguments.back()) : 1)};
  });
  const Measured heading{.name = "b", .main = {"b", "", make_metric("score", "s")}};
  std::vector<workload::Item> items;
  items.push_back({heading, std::make_unique<LuckyProgram>(heading, linking, host)});
  struct : Progress {
    void step(const std::string& /*line*/) override {}
  } silence;
  return policy::judge(schedule::measure(items, true, policy,
                                         {.seed = seed, .budget = linking.budget}, host, silence),
                       policy);
}

}  // namespace

TEST_CASE("over layouts, luck fails at most 1% of gates, and a real loss nearly all") {
  int harmless_passes = 0;
  int real_failures = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    harmless_passes += gate_with({}, seed).verdict == Outcome::pass ? 1 : 0;
    real_failures += gate_with({.really = 1.04}, seed).verdict == Outcome::fail ? 1 : 0;
  }
  CHECK(harmless_passes >= 99);
  CHECK(real_failures >= 97);
}

TEST_CASE("a loss as built is let go once the layouts no longer look worse") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Report report = gate_with({.as_built = 1.021, .luck = 0.05, .seconds = 5}, seed);
    CHECK((report.verdict == Outcome::pass) == (report.results.front().change <= 0.02));
  }
}

TEST_CASE("a loss that lockstep is blind to is not put down to layout") {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const Report report =
        gate_with({.as_built = 1.04, .really = 1.04, .luck = 0.05, .is_timed = true}, seed);
    CHECK(report.verdict == Outcome::fail);
    CHECK(report.results.front().layouts);
  }
}

TEST_CASE("a loss as built that layouts have no time to refute is neither a pass nor a failure") {
  SECTION("the budget ends before the layouts") {
    const Report report = gate_with({.seconds = 5, .budget = 2});
    CHECK(report.verdict == Outcome::inconclusive);
    CHECK(!report.results.front().interval);
  }
  SECTION("links are slow, and layouts differ widely") {
    const Report report = gate_with({.really = 0.95, .luck = 0.2, .seconds = 100});
    CHECK(report.verdict == Outcome::inconclusive);
    CHECK(report.results.front().seconds > 600);
  }
}

}  // namespace perfgate::testing
