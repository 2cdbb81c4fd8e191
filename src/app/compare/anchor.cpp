#include "app/compare/anchor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/setup/policy_edits.hpp"
#include "app/setup/revisions.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

policy::Policy with_anchor_thresholds(const policy::Policy& usual, std::optional<double> flag) {
  policy::Policy policy = for_changes_alone(usual);
  for (policy::Layer layer : usual.layers) {
    policy::Rule rule;
    for (const policy::Setting& setting : layer.settings) setting.apply(rule);
    if (!rule.anchor_threshold) continue;
    layer.settings = {percentage_setting("threshold", *rule.anchor_threshold)};
    layer.own = false;
    policy.layers.push_back(layer);
  }
  if (flag)
    policy.layers.push_back(
        {.settings = {percentage_setting("threshold", *flag)}, .is_flag = true});
  return policy;
}

}  // namespace

Anchor::Anchor(const git::Repository& repository, const CompareRequest& request, Setup& setup,
               const workspace::Contents& head)
    : repository_(repository), request_(request), commit_(repository.resolve(request.anchor)) {
  edit_percentages(setup.policy, "confidence", &policy::Rule::confidence,
                   [](double level) { return std::min((1 + level) / 2, 0.9999989); });
  pair_ = pair_of(repository, request.measuring, setup, {contents_of(repository, commit_), head});
  pair_.explains = request.explain;
  pair_.setup.policy = with_anchor_thresholds(setup.policy, request.anchor_threshold);
}

void Anchor::add_results(Session& session, Report& report) {
  report.anchor = {request_.anchor, commit_.id, commit_.subject};
  const std::string anchor = fmt::format("{} ({:.10})", quote(request_.anchor), commit_.id);
  if (pair_.contents.base.files == pair_.contents.head.files) {
    report.remarks.notices.push_back(
        fmt::format("The anchor {} has the same files as head.", anchor));
    return;
  }
  session.progress.step(fmt::format("now the anchor {} is base", anchor));
  Report drift;
  compare_pair(repository_, request_.measuring, std::move(pair_), session).add_to(drift);
  const std::string fix = "choose a later anchor, or list the benchmark's files in [build] overlay";

  report.identical = false;
  report.verdict = std::max(report.verdict, drift.verdict);
  report.remarks.notices.push_back(fmt::format("In results marked [anchor], base is {}.", anchor));
  report.remarks.add(drift.remarks);
  if (drift.problem && !report.problem)
    report.problem = {"against the anchor, " + drift.problem->cause, fix};
  for (Result& result : drift.results) {
    if (result.verdict == Verdict::removed) continue;
    result.benchmark += " [anchor]";
    result.against_anchor = true;
    if (result.fault && result.fault->side == Side::base) {
      result.fault->problem = result.fault->problem.after("with the anchor as base: ");
      result.fault->problem.fix = fix;
    }
    report.results.push_back(std::move(result));
  }
}

}  // namespace perfgate::app
