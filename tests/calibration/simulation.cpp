#include "calibration/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "measure/order.hpp"
#include "measure/stopping.hpp"
#include "policy/suite.hpp"
#include "support/helpers.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

constexpr double seconds_per_pair = 2;

// `draw` has mean 0 and variance 1.
Noise independent(std::string name, double deviation, double (*draw)(Random&)) {
  return {std::move(name), [=](Random& random) -> Clock {
            return [=, &random] { return std::exp(deviation * draw(random)); };
          }};
}

double student_t3(Random& random) {
  double squares = 0;
  for (int i = 0; i < 3; ++i) squares += std::pow(random.normal(), 2);
  return random.normal() / std::sqrt(squares);
}

// A level that wanders and climbs, by more than the noise over a few launches.
Noise drifting(double deviation) {
  return {"drifting", [=](Random& random) -> Clock {
            return [=, &random, level = 0.0]() mutable {
              level += deviation * (0.25 + 0.5 * random.normal());
              return std::exp(level + deviation * 0.8 * random.normal());
            };
          }};
}

Noise replaying(std::string name, std::vector<double> times) {
  return {std::move(name), [times = std::move(times)](Random& random) -> Clock {
            return [&times, next = 2 * (random.bits() % (times.size() / 2))]() mutable {
              return times[next++ % times.size()];
            };
          }};
}

Series measure_one(const Noise& noise, double change, const policy::Rule& rule, std::size_t family,
                   Random& random) {
  Series series{.subject = {"b", "", make_metric("time", "s")}};
  const std::vector<measure::RuledSeries> ruled{{&series, &rule}};
  measure::PairOrder order(random.bits(), "");
  const Clock clock = noise.start(random);
  measure::Spent spent;
  do {
    for (const Side side : order.next(rule.drop_first)) {
      series.values[side].push_back(clock() * (side == Side::head ? 1 + change : 1));
    }
    spent = {spent.pairs + 1, spent.seconds + seconds_per_pair};
  } while (measure::wants_of(ruled, spent, family).anything());
  return series;
}

}  // namespace

double Random::uniform() {
  return (static_cast<double>(bits_() >> 11) + 0.5) * 0x1p-53;
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::vector<Noise> made_up_noise(double deviation) {
  return {independent("normal", deviation, [](Random& r) { return r.normal(); }),
          independent("skewed", deviation, [](Random& r) { return -std::log(r.uniform()) - 1; }),
          independent("heavy-tailed", deviation, student_t3), drifting(deviation),
          independent("two-speed", deviation,
                      [](Random& r) { return (r.uniform() < 0.5 ? -1 : 1) + 0.05 * r.normal(); })};
}

std::vector<Noise> recorded_noise(const fs::path& folder) {
  std::map<std::string, std::vector<double>> recordings;
  for (const auto& file : fs::directory_iterator(folder)) {
    if (file.path().extension() != ".csv") continue;
    for (const std::string& line : split(read_file(file), '\n')) {
      const auto cells = split(line, ',');  // schedule, start, base's wall time, head's, ...
      if (cells.size() < 4 || !parse_number(cells[2])) continue;
      auto& times = recordings[file.path().stem().string() + " " + cells[0]];
      times.insert(times.end(), {std::stod(cells[2]), std::stod(cells[3])});
    }
  }
  std::vector<Noise> noises;
  noises.reserve(recordings.size());
  for (auto& [name, times] : recordings) noises.push_back(replaying(name, std::move(times)));
  return noises;
}

Rates simulate(const std::vector<Noise>& noises, const Experiment& experiment) {
  const policy::Policy policy = policy_with(experiment.policy);
  const policy::Rule rule = policy.rule_for({"b", "", make_metric("time", "s")});
  Random random(1);
  Rates counts;
  for (std::size_t run = 0; run < experiment.runs; ++run) {
    std::vector<Series> suite;
    for (std::size_t i = 0; i < experiment.metrics; ++i) {
      suite.push_back(measure_one(noises[(run + i) % noises.size()], i == 0 ? experiment.change : 0,
                                  rule, experiment.metrics, random));
    }
    Report report;
    policy::judge_suite(suite, policy, {}, report);
    const Verdict first = report.results.front().verdict;
    counts.failed += report.verdict != Outcome::pass ? 1 : 0;
    counts.regressed += first == Verdict::regressed ? 1 : 0;
    counts.ok += first == Verdict::ok || first == Verdict::improved ? 1 : 0;
  }
  const auto runs = static_cast<double>(experiment.runs);
  return {counts.failed / runs, counts.regressed / runs, counts.ok / runs};
}

}  // namespace perfgate::testing
