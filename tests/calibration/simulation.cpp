#include "calibration/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include <fmt/format.h>

#include "policy/verdict/judge.hpp"
#include "schedule/suite.hpp"
#include "stats/descriptive.hpp"
#include "support/helpers.hpp"
#include "support/scripted_host.hpp"
#include "util/text.hpp"
#include "workload/program/program.hpp"

namespace perfgate::testing {
namespace {

// Lockstep leaves about this much of the noise; see docs/lockstep.md.
constexpr double left_in_lockstep = 0.2;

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
  const double usual = stats::median(times);
  return {std::move(name), [usual, times = std::move(times)](Random& random) -> Clock {
            return [&times, usual, next = 2 * (random.bits() % (times.size() / 2))]() mutable {
              return times[next++ % times.size()] / usual;
            };
          }};
}

std::vector<Noise> solo_noise(double deviation) {
  return {independent("normal", deviation, [](Random& r) { return r.normal(); }),
          independent("skewed", deviation, [](Random& r) { return -std::log(r.uniform()) - 1; }),
          independent("heavy-tailed", deviation, student_t3), drifting(deviation),
          independent("two-speed", deviation,
                      [](Random& r) { return (r.uniform() < 0.5 ? -1 : 1) + 0.05 * r.normal(); })};
}

// One metric, with none of a real program's folders and patterns: there are millions of launches.
class MadeUpWorkload final : public workload::Workload {
 public:
  MadeUpWorkload(std::size_t number, const Experiment& experiment, const Noise& noise,
                 Random& random, os::Host& host)
      : Workload({.reports_figures = !experiment.launch_seconds}, host),
        experiment_(experiment),
        random_(random),
        change_(number == 0 ? experiment.change : 0),
        alone_(noise.start(random)),
        together_(noise.start_in_lockstep(random)),
        number_(std::to_string(number)) {
    outline_.subjects = {{number_, "", workload::timed_metrics().front()}};
    outline_.order_key = number_;
    outline_.heading = {.name = number_, .main = outline_.subjects.front()};
  }

  os::Launch launch(Side side, std::size_t /*lane*/) override {
    return {.arguments = {number_, name_of(side)}, .input = {}, .timeout = 1e300};
  }

  workload::Run read(Side /*side*/, std::size_t /*lane*/, os::Finished finished) override {
    const double figure = parse_number(finished.tail).value_or(finished.usage.wall_seconds);
    return {.figures = {{{{number_}, outline_.heading.main.metric, {figure}}}},
            .usage = finished.usage};
  }

  // In lockstep the second launch meets the machine that the first did.
  Behaviour behave(Side side, bool is_beside_another) {
    double time = partner_ ? *std::exchange(partner_, std::nullopt) : alone_();
    if (is_beside_another && (is_first_of_two_ = !is_first_of_two_)) {
      const double own = together_();
      partner_ = time * together_() / own;
    }
    if (side == Side::head) time *= 1 + change_;
    const bool may_spike =
        experiment_.spikes == Experiment::Spikes::on_both ||
        (experiment_.spikes == Experiment::Spikes::on_head && side == Side::head && number_ == "0");
    if (may_spike && random_.uniform() < 0.2) time *= 3;
    if (const auto seconds = experiment_.launch_seconds) return {*seconds * time};
    return {.cpu_seconds = 1, .prints = fmt::format("{}", time)};
  }

 private:
  const Experiment& experiment_;
  Random& random_;
  double change_;
  Clock alone_;
  Clock together_;
  std::string number_;
  std::optional<double> partner_;
  bool is_first_of_two_ = false;
};

}  // namespace

double Random::uniform() {
  return (static_cast<double>(bits_() >> 11) + 0.5) * 0x1p-53;
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::vector<Noise> made_up_noise(double deviation) {
  std::vector<Noise> all = solo_noise(deviation);
  const std::vector<Noise> sharper = solo_noise(left_in_lockstep * deviation);
  for (std::size_t i = 0; i < all.size(); ++i) all[i].start_in_lockstep = sharper[i].start;
  return all;
}

Noise flickering_count() {
  const auto start = [](Random& random) -> Clock {
    return [&random] { return random.uniform() < 0.5 ? 0.9 : 1.0; };
  };
  return {"flickering", start, start};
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
  for (const auto& [name, times] : recordings) {
    const std::string sharp = name.substr(0, name.rfind(' ')) + " lockstep";
    noises.emplace_back(replaying(name, times)).start_in_lockstep =
        replaying(sharp, recordings.at(sharp)).start;
  }
  return noises;
}

Rates simulate(const std::vector<Noise>& noises, const Experiment& experiment) {
  const policy::Policy policy = policy_with(experiment.policy);
  Random random(1);
  Progress silent;
  Rates rates;
  for (std::size_t run = 0; run < experiment.runs; ++run) {
    std::vector<MadeUpWorkload*> workloads;
    ScriptedHost host([&](const os::Launch& launch, std::size_t at_once) {
      const Side side = launch.arguments[1] == "head" ? Side::head : Side::base;
      return workloads[std::stoul(launch.arguments[0])]->behave(side, at_once > 1);
    });
    std::vector<workload::Item> items;
    for (std::size_t i = 0; i < experiment.metrics; ++i) {
      auto workload = std::make_unique<MadeUpWorkload>(
          i, experiment, noises[(run + i) % noises.size()], random, host);
      workloads.push_back(workload.get());
      items.push_back({workload->outline().heading, std::move(workload)});
    }
    const Report report = policy::judge(
        schedule::measure(items, true, policy, {.seed = random.bits()}, host, silent), policy);
    const Result& first = report.results.front();
    rates.failed += report.verdict == Outcome::fail ? 1 : 0;
    rates.passed += report.verdict == Outcome::pass ? 1 : 0;
    rates.seconds += host.now();
    rates.regressed += first.verdict == Verdict::regressed ? 1 : 0;
    rates.ok += first.verdict == Verdict::ok || first.verdict == Verdict::improved ? 1 : 0;
    rates.in_lockstep += first.sides.head.sharp.empty() ? 0 : 1;
  }
  for (double* const rate : {&rates.failed, &rates.passed, &rates.seconds, &rates.regressed,
                             &rates.ok, &rates.in_lockstep})
    *rate /= static_cast<double>(experiment.runs);
  return rates;
}

}  // namespace perfgate::testing
