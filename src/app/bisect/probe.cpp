#include "app/bisect/probe.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/setup/policy_edits.hpp"
#include "app/setup/revisions.hpp"
#include "config/policy/load_policy.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::app {
namespace {

// It goes by the figures as they are printed, and says "clearly" only of a whole interval.
std::string remark_on(const Result& result, double threshold) {
  const double change = result.change.value_or(0);
  const std::string limit = format_percentage(threshold);
  if (format_change(change) == format_change(result.as_loss(threshold))) return "about " + limit;
  const auto is_over = [&](double each) { return result.as_loss(each) > threshold; };
  const Interval interval = result.interval.value_or(Interval{change, change});
  const bool is_clear = is_over(interval.low) == is_over(interval.high) &&
                        (result.interval || result.verdict != Verdict::inconclusive);
  return fmt::format("{} {} {}", is_clear ? "clearly" : "perhaps",
                     is_over(change) ? "over" : "under", limit);
}

}  // namespace

double loss_in(double change, const Result& result) {
  return result.as_loss(std::log(std::max(1 + change, 1e-9)));
}

double worst_loss_in(const Result& result) {
  const double change = result.change.value_or(0);
  const Interval interval = result.interval.value_or(Interval{change, change});
  return std::max(loss_in(interval.low, result), loss_in(interval.high, result));
}

Probe Prober::measure(const git::Commit& base, const git::Commit& head, double limit,
                      std::optional<double> seconds) {
  Probe probe;
  Report& report = probe.report;
  report.sources = {{base.id, base.id, base.subject}, {head.id, head.id, head.subject}};
  session.progress.step(
      fmt::format("step {}: {:.10} against {:.10}", steps.size() + 1, head.id, base.id));
  ++request.seed;

  Pair pair{{contents_of(repository, base), contents_of(repository, head)}, setup, {}, &overlay};
  pair.is_a_probe = true;
  pair.setup.selection.globs = {target.benchmark};
  for (policy::Layer& layer : pair.setup.policy.layers)
    std::erase_if(layer.settings,
                  [](const policy::Setting& each) { return each.key == "min_change"; });
  pair.setup.policy.layers.push_back({.settings = {config::make_setting("action", "ignore")}});
  const double exactly = better == Direction::higher ? -std::expm1(-limit) : std::expm1(limit);
  const double threshold = parse_number(fmt::format("{:.2g}", exactly)).value_or(exactly);
  policy::Layer& aim = pair.setup.policy.layers.emplace_back(policy::Layer{
      .match = target.benchmark,
      .metric = target.metric.name,
      .settings = {config::make_setting("action", "fail"), config::make_setting("overtime", "1"),
                   percentage_setting("threshold", threshold)},
      .is_flag = true});
  if (seconds)
    aim.settings.push_back(config::make_setting("time_limit", fmt::format("{}s", *seconds)));

  std::string obstacle = "it has no such result";
  std::vector<Series> suite;
  try {
    Judged judged = compare_pair(repository, request, pair, session);
    judged.add_to(report);
    suite = std::move(judged.series);
  } catch (const Error& error) {
    obstacle = error.what();  // As when a glob matches nothing in this commit.
  }
  for (std::size_t i = 0; i < suite.size() && !probe.has_figure; ++i) {
    const Result result = report.results[i];
    if (result.fault) obstacle = result.fault->problem.cause;
    probe.has_figure = suite[i].subject.identity() == target.identity() &&
                       result.metric == target.metric.name && result.change && !result.fault;
    if (probe.has_figure) report.results = {result};
  }

  BisectStep& step =
      steps.emplace_back(BisectStep{{base.id, head.id}, {}, {}, "skipped: " + obstacle});
  if (probe.has_figure) {
    const Result& result = probe.result();
    step.change = result.change;
    step.interval = result.interval;
    step.remark = remark_on(result, threshold);
  }
  session.progress.step(fmt::format(
      "{:.10}: {}{}", head.id, step.change ? format_change(*step.change) + ", " : "", step.remark));
  return probe;
}

}  // namespace perfgate::app
