#include "app/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/advice.hpp"
#include "app/ci/environment.hpp"
#include "app/list.hpp"
#include "app/pair/acceptances.hpp"
#include "app/pair/pair.hpp"
#include "app/pair/run_facts.hpp"
#include "app/review/gate_changes.hpp"
#include "app/setup/policy_edits.hpp"
#include "execute/slurm/script.hpp"
#include "history/store.hpp"
#include "policy/difference.hpp"
#include "policy/verdict/conclusion.hpp"
#include "policy/verdict/judge.hpp"
#include "util/lists.hpp"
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

// The second comparison of a run with --anchor: a pinned commit against head.
struct Anchor {
  git::Commit commit;
  Pair pair;
};

// Leaves `setup` half of the run's chance of a false alarm, and takes the other.
Anchor anchor_of(const git::Repository& repository, const CompareRequest& request, Setup& setup,
                 const workspace::Contents& head) {
  const git::Commit commit = repository.resolve(request.anchor);
  edit_percentages(setup.policy, "confidence", &policy::Rule::confidence,
                   [](double level) { return std::min((1 + level) / 2, 0.9999989); });
  Pair pair =
      pair_of(repository, request.measuring, setup, {contents_of(repository, commit), head});
  pair.explains = request.explain;
  pair.setup.policy = with_anchor_thresholds(setup.policy, request.anchor_threshold);
  return {commit, std::move(pair)};
}

void add_anchor_results(const git::Repository& repository, const CompareRequest& request,
                        const Anchor& pinned, Session& session, Report& report) {
  const auto& [commit, pair] = pinned;
  report.anchor = {request.anchor, commit.id, commit.subject};
  const std::string anchor = fmt::format("{} ({:.10})", quote(request.anchor), commit.id);
  if (pair.contents.base.files == pair.contents.head.files) {
    report.remarks.notices.push_back(
        fmt::format("The anchor {} has the same files as head.", anchor));
    return;
  }
  session.progress.step(fmt::format("now the anchor {} is base", anchor));
  Report drift{.suite = SuiteFacts()};
  compare_pair(repository, request.measuring, pair, session).add_to(drift);
  const std::string fix = "choose a later anchor, or list the benchmark's files in [build] overlay";

  report.identical = false;
  if (report.suite && drift.suite)
    report.suite->split = git::hash_text(report.suite->split + drift.suite->split);
  report.verdict = std::max(report.verdict, drift.verdict);
  report.remarks.notices.push_back(fmt::format("In results marked [anchor], base is {}.", anchor));
  report.remarks.add(drift.remarks);
  if (drift.problem && !report.problem)
    report.problem = {"against the anchor, " + drift.problem->cause, fix};
  for (Result& result : drift.results) {
    if (result.verdict == Verdict::removed || result.is_untouched) continue;
    result.benchmark += " [anchor]";
    result.against_anchor = true;
    if (result.fault && result.fault->side == Side::base) {
      result.fault->problem = result.fault->problem.after("with the anchor as base: ");
      result.fault->problem.fix = fix;
    }
    report.results.push_back(std::move(result));
  }
}

// Only a bare `compare` follows the CI system's event.
std::optional<CiEvent> event_for(const CompareRequest& request) {
  return request.revisions.base.empty() ? read_ci_event() : std::nullopt;
}

// Jenkins merges anew in each job, so head is known by its parents and files, and not by its id.
std::string change_of(const git::Repository& repository, const Revisions& revisions) {
  git::Snapshot head = revisions.contents.head.files;
  std::erase_if(head, [](const auto& file) { return file.second.untracked; });
  return git::hash_text(revisions.sources.base.commit +
                        join(repository.parent_ids({revisions.sources.head.commit}), " ") +
                        git::digest(head));
}

// Jobs that agree on all this measure and judge alike.
std::string terms_of(const CompareRequest& request, const Setup& setup, const Report& report) {
  const MeasuringRequest& measuring = request.measuring;
  return git::hash_text(fmt::format(
      "{}",
      std::tuple(PERFGATE_VERSION, report.suite.value_or(SuiteFacts()).config, setup.plan.text,
                 policy::differences({}, setup.policy), setup.selection.globs,
                 setup.selection.excluded, measuring.build, measuring.run, measuring.format,
                 measuring.overrides.count_instructions, request.anchor,
                 request.anchor_threshold.value_or(0), report.machine.architecture)));
}

std::string dry_run(const CompareRequest& request, Session& session) {
  const MeasuringRequest& measuring = request.measuring;
  const auto event = event_for(request);
  const git::Repository repository = session.repository();
  Setup setup = load_setup_to_run(measuring);
  setup.shard = request.shard;
  const Revisions revisions =
      choose_revisions(repository, request.revisions, event, session.own_files);
  const Review review = review_change(
      committed_configs(revisions.contents, repository.root(), measuring.rules, setup.plan),
      {measuring, request.policy_from, {}, folder_of(setup.plan, repository.root())}, setup);
  const workspace::Project project =
      project_of(setup.plan, repository.root(), measuring.pass_env, session.progress);
  setup.expand(&project, &revisions.contents);

  report::Listing listing = listing_of(setup);
  const Share share = setup.share();
  for (const config::Benchmark* const benchmark : share.benchmarks) {
    if (benchmark->allocation)
      listing.batch_scripts.emplace_back(benchmark->name,
                                         execute::batch_script(*benchmark, setup.plan.slurm));
  }
  listing.sources = revisions.sources;
  listing.choice = revisions.reason;
  append(listing.remarks, transformed(review.remarks.warnings, &Warning::with_kind));
  append(listing.remarks, review.remarks.notices);
  return report::to_terminal(listing);
}

// Returns what the history should keep of the run, if the request names one.
RunFacts compare(const CompareRequest& request, Session& session, Report& report) {
  const MeasuringRequest& measuring = request.measuring;
  const auto event = event_for(request);
  const git::Repository repository = session.repository();
  Setup setup = load_setup_to_run(measuring);
  setup.shard = request.shard;
  report.policy = setup.policy.name;
  const fs::path& file = setup.plan.file;
  SuiteFacts& suite = report.suite.emplace(
      SuiteFacts{.config = path_within(file, repository.root()).value_or(file.filename()),
                 .shard = request.shard});

  Revisions revisions = choose_revisions(repository, request.revisions, event, session.own_files);
  report.sources = revisions.sources;
  report.choice = revisions.reason;
  for (const std::string& doubt : revisions.warnings)
    report.remarks.warn({WarningKind::commit_choice, doubt});
  session.progress.step(fmt::format(
      "base is {}, head is {}{}: {}", report.sources.base.commit, report.sources.head.commit,
      report.sources.head.edited ? " with edits" : "", report.choice));
  RunFacts facts;
  if (!request.storing.history.empty())
    facts = facts_of_comparison(repository, request.storing, event, setup.plan, revisions);

  report.identical = revisions.contents.base.files == revisions.contents.head.files;
  const auto accepted = accepted_by(request.accepting);
  setup.drop_allowed(report.remarks.warnings);
  BaseConfig base_config;
  Review review;
  if (!report.identical) {
    const auto configs =
        committed_configs(revisions.contents, repository.root(), measuring.rules, setup.plan);
    review = review_change(
        configs,
        {measuring, request.policy_from, accepted, folder_of(setup.plan, repository.root())},
        setup);
    report.policy = setup.policy.name;
    base_config = {configs, setup.plan, measuring};
  }
  if (!review.refusal)
    review.refusal = policy::refusal_of(report.remarks.warnings, setup.policy.rule_for({}));
  report.remarks.add(review.remarks);
  suite.change = change_of(repository, revisions);
  suite.terms = terms_of(request, setup, report);
  const policy::Policy enforced = setup.policy;
  std::optional<Anchor> anchor;
  if (!request.anchor.empty())
    anchor = anchor_of(repository, request, setup, revisions.contents.head);

  if (report.identical) {
    report.verdict = Outcome::pass;
    report.remarks.notices.emplace_back(
        anchor ? "The trees of base and head are identical."
               : "The two trees are identical, so nothing was built or run.");
  } else {
    compare_pair(repository, measuring,
                 {.contents = std::move(revisions.contents),
                  .setup = std::move(setup),
                  .base_config = std::move(base_config),
                  .accept = accepted,
                  .commits = {report.sources.base.commit, report.sources.head.commit},
                  .explains = request.explain},
                 session)
        .add_to(report);
  }
  if (anchor) add_anchor_results(repository, request, *anchor, session, report);
  if (review.refusal) policy::refuse(report, *review.refusal);
  CompareRequest as_enforced = request;
  as_enforced.policy_from = review.policy_from;
  add_ways_to_reproduce(report, as_enforced, repository);
  add_ways_to_accept(report, request.accepting.label, &enforced);
  return facts;
}

}  // namespace

Answer run(CompareRequest request, Session& session) {
  // A trend needs a figure for every commit.
  if (!request.storing.history.empty()) request.measuring.measure_all = true;
  if (request.dry_run) return dry_run(request, session);
  return attempt(session.heading, [&](Report& report) {
    report.seed = request.measuring.seed;
    report.suite = {.shard = request.shard};
    const os::Timer timer(session.host);
    // A file that cannot be used is refused before anything is measured.
    const fs::path& file = request.storing.history;
    std::optional<history::Store> store;
    if (!file.empty()) store.emplace(file, history::Store::Use::write);
    const RunFacts facts = compare(request, session, report);
    if (!store) return;
    report.seconds = timer.seconds();
    store->add(facts, report);
    session.progress.step(
        fmt::format("stored in {} as a {} run", quote(file), name_of(facts.type)));
  });
}

}  // namespace perfgate::app
