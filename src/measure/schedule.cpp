#include "measure/schedule.hpp"

#include <algorithm>

namespace perfgate::measure {
namespace {

using policy::Rule;
using policy::Schedule;

// With fewer, the solo pairs that lockstep needs would be most of the runs anyway.
constexpr std::size_t fewest_runs_for_lockstep = 50;

}  // namespace

ScheduleTerms schedule_terms(const config::Benchmark& benchmark,
                             const std::vector<RuledSeries>& all) {
  const auto any = [&](auto test) {
    return std::any_of(all.begin(), all.end(),
                       [&](const RuledSeries& each) { return test(*each.rule); });
  };
  ScheduleTerms terms{
      .insisted = any([](const Rule& r) { return r.schedule == Schedule::lockstep; }),
      .threshold = 1};
  for (const auto& [series, rule] : all) {
    terms.warm_up = std::max(terms.warm_up, rule->drop_first);
    terms.time_limit = std::max(terms.time_limit, rule->time_limit);
    if (rule->action != Action::ignore)
      terms.threshold = std::min(terms.threshold, rule->threshold);
  }

  if (any([](const Rule& r) { return r.schedule == Schedule::interleaved; })) {
    terms.obstacle = "the policy says so";
  } else if (benchmark.allocation) {
    terms.obstacle = "each side needs the whole allocation";
  } else if (benchmark.reports_figures()) {
    terms.obstacle = "it reports its own figures, which sharing a core would distort";
  } else if (benchmark.is_in_corpus) {
    terms.obstacle = "its pairs also go into a geometric mean";
  } else if (any([](const Rule& r) { return r.method != policy::Method::paired; })) {
    terms.obstacle = "lockstep needs the paired method";
  } else if (terms.insisted) {
    return terms;
  } else if (any([](const Rule& r) { return r.max_runs < fewest_runs_for_lockstep || r.runs; })) {
    terms.obstacle = "the number of runs is fixed or small";
  } else if (any([](const Rule& r) { return r.finds_warm_up; })) {
    terms.obstacle = "the end of its warm-up has to be found";
  } else if (!benchmark.prepare.empty()) {
    terms.obstacle = "its 'prepare' may set up something that both sides share";
  }
  return terms;
}

}  // namespace perfgate::measure
