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

// One metric for each case, with none of a real program's folders and patterns: there are millions
// of launches.
class MadeUpWorkload final : public workload::Workload, private workload::Layouts {
 public:
  MadeUpWorkload(const Experiment& experiment, Random& random, os::Host& host)
      : Workload({}, {.reports_figures = !experiment.launch_seconds}, host),
        experiment_(experiment),
        random_(random) {
    traits_.is_harness = experiment.harness.has_value();
    traits_.takes_turns = experiment.harness && experiment.harness->takes_turns;
  }

  workload::CaseId add_case(std::size_t number, const Noise& noise) {
    const std::string name = std::to_string(number);
    const Subject subject{name, "", workload::timed_metrics().front()};
    workload::Case& added =
        cases_.emplace_back(workload::Case{{.name = name, .main = subject}, {subject}});
    if (experiment_.harness) {
      added.way = experiment_.harness->start;
      added.subjects.clear();
      added.brief_seconds = 0.01;
      added.long_seconds = 0.1;
    }
    programs_.push_back(
        {number == 0, noise.start(random_), noise.start_in_lockstep(random_), draw_luck()});
    return (traits_.cases = traits_.company = cases_.size()) - 1;
  }

  Sides<workload::Run> survey(const workload::PairSpec& spec) override {
    if (!experiment_.harness) return Workload::survey(spec);
    const workload::PairSpec plain{.way = {true, true}};
    return {run_of(spec.cases.front(), time_of(spec.cases.front(), Side::base, plain), {}),
            run_of(spec.cases.front(), time_of(spec.cases.front(), Side::head, plain), {})};
  }

  workload::Layouts* layouts(const workload::LayoutRequest& /*request*/) override {
    return experiment_.layout_luck > 0 ? static_cast<Layouts*>(this) : nullptr;
  }

 private:
  struct Program {
    bool is_the_first;
    Clock alone;
    Clock together;
    Sides<double> luck;
    std::optional<double> partner;  // The time of the second of two launches that overlap.
  };

  [[nodiscard]] bool move_anything() const override { return true; }

  void during(std::size_t /*number*/, const std::function<void()>& pair) override {
    layout_ = draw_luck();
    pair();
    layout_.reset();
  }

  Sides<double> draw_luck() {
    if (experiment_.layout_luck == 0) return {1, 1};
    return {std::exp(experiment_.layout_luck * random_.normal()),
            std::exp(experiment_.layout_luck * random_.normal())};
  }

  // Where two launches overlap, the second meets the machine that the first did.
  double time_of(workload::CaseId id, Side side, const workload::PairSpec& spec) {
    Program& own = programs_[id];
    double time = own.partner ? *own.partner : own.alone();
    if (own.partner) {
      own.partner.reset();
    } else if (spec.overlap != workload::Overlap::none) {
      const double first = own.together();
      own.partner = time * own.together() / first;
    }
    time *= layout_.value_or(own.luck)[side];
    const bool is_planted = side == Side::head && own.is_the_first;
    if (const auto& harness = experiment_.harness;
        harness &&
        ((harness->needed.is_whole && !spec.way.is_whole && spec.cases.size() < cases_.size()) ||
         (harness->needed.is_long && !spec.way.is_long))) {
      time *= 1 + (is_planted ? harness->false_change : 0);
    } else if (is_planted) {
      time *= 1 + experiment_.change;
    }
    const bool may_spike = experiment_.spikes == Experiment::Spikes::on_both ||
                           (experiment_.spikes == Experiment::Spikes::on_head && is_planted);
    return may_spike && random_.uniform() < 0.2 ? 3 * time : time;
  }

  workload::Run run_of(workload::CaseId id, double figure, const os::Usage& usage) {
    const Measured& heading = cases_[id].heading;
    workload::Run run{.usage = usage, .turns = {1, 1}};
    (experiment_.harness ? run.figures.results.readings : run.figures.readings)
        .push_back({{heading.name}, heading.main.metric, {figure}});
    return run;
  }

  // Its one argument is its CPU time.
  os::Launch launch(Side side, const workload::PairSpec& spec) override {
    std::vector<double>& times = times_[side] = {};
    double seconds = 0;
    for (const workload::CaseId id : spec.cases) {
      times.push_back(time_of(id, side, spec));
      seconds += cases_[id].seconds(spec.way);
    }
    if (!experiment_.harness)
      seconds = experiment_.launch_seconds ? *experiment_.launch_seconds * times.front() : 1;
    return {.arguments = {fmt::format("{}", seconds)}, .input = {}, .timeout = 1e300};
  }

  std::vector<workload::Run> read(Side side, const workload::PairSpec& spec,
                                  os::Finished finished) override {
    std::vector<workload::Run> runs;
    runs.reserve(spec.cases.size());
    for (std::size_t i = 0; i < spec.cases.size(); ++i) {
      runs.push_back(run_of(
          spec.cases[i], experiment_.launch_seconds ? finished.usage.wall_seconds : times_[side][i],
          finished.usage));
    }
    return runs;
  }

  const Experiment& experiment_;
  Random& random_;
  std::vector<Program> programs_;
  Sides<std::vector<double>> times_;  // Of the launches that are under way.
  std::optional<Sides<double>> layout_;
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
    ScriptedHost host([](const os::Launch& launch, std::size_t /*at_once*/) {
      return Behaviour{parse_number(launch.arguments.front()).value_or(0)};
    });
    std::vector<workload::Item> items;
    std::shared_ptr<MadeUpWorkload> workload;
    for (std::size_t i = 0; i < experiment.metrics; ++i) {
      if (!workload || !experiment.harness)
        workload = std::make_shared<MadeUpWorkload>(experiment, random, host);
      const workload::CaseId id = workload->add_case(i, noises[(run + i) % noises.size()]);
      items.push_back({workload->case_at(id).heading, workload, id});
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
    rates.over_layouts += first.layouts ? 1 : 0;
  }
  for (double* const rate : {&rates.failed, &rates.passed, &rates.seconds, &rates.regressed,
                             &rates.ok, &rates.in_lockstep, &rates.over_layouts})
    *rate /= static_cast<double>(experiment.runs);
  return rates;
}

}  // namespace perfgate::testing
