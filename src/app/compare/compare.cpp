#include "app/compare/compare.hpp"

#include <fmt/format.h>

#include "app/ci/environment.hpp"
#include "app/compare/anchor.hpp"
#include "app/list.hpp"
#include "app/pair/pipeline.hpp"
#include "app/pair/run_facts.hpp"
#include "app/setup/gate_changes.hpp"
#include "execute/slurm/script.hpp"
#include "history/store.hpp"

namespace perfgate::app {
namespace {

// Only a bare `compare` follows the CI system's event.
std::optional<CiEvent> event_for(const CompareRequest& request) {
  return request.revisions.base.empty() ? read_ci_event() : std::nullopt;
}

std::string dry_run(const CompareRequest& request, Session& session) {
  const MeasuringRequest& measuring = request.measuring;
  const auto event = event_for(request);
  const git::Repository repository = session.repository();
  Setup setup = load_setup_to_run(measuring);
  const Revisions revisions =
      choose_revisions(repository, request.revisions, event, session.own_files);
  const Review review = review_gate_changes(
      committed_configs(revisions.contents, repository.root(), measuring.rules, setup.plan),
      measuring, request.policy_from, setup);
  setup.policy = review.policy;
  const workspace::Project project =
      project_of(setup.plan, repository.root(), measuring.pass_env, session.progress);
  setup.expand(&project, &revisions.contents);

  report::Listing listing = listing_of(setup);
  for (const config::Benchmark* const benchmark : setup.picked()) {
    if (benchmark->allocation)
      listing.batch_scripts.emplace_back(benchmark->name,
                                         execute::batch_script(*benchmark, setup.plan.slurm));
  }
  listing.sources = revisions.sources;
  listing.choice = revisions.reason;
  for (const auto* const said : {&review.remarks.warnings, &review.remarks.notices})
    listing.remarks.insert(listing.remarks.end(), said->begin(), said->end());
  return report::to_terminal(listing);
}

// Returns what the history should keep of the run, if the request names one.
RunFacts compare(const CompareRequest& request, Session& session, Report& report) {
  const MeasuringRequest& measuring = request.measuring;
  const auto event = event_for(request);
  const git::Repository repository = session.repository();
  Setup setup = load_setup_to_run(measuring);
  report.policy = setup.policy.name;

  Revisions revisions = choose_revisions(repository, request.revisions, event, session.own_files);
  report.sources = revisions.sources;
  report.choice = revisions.reason;
  report.remarks.warnings = revisions.warnings;
  session.progress.step(fmt::format(
      "base is {}, head is {}{}: {}", report.sources.base.commit, report.sources.head.commit,
      report.sources.head.edited ? " with edits" : "", report.choice));
  RunFacts facts;
  if (!request.storing.history.empty())
    facts = facts_of_comparison(repository, request.storing, event, setup.plan, revisions);

  report.identical = revisions.contents.base.files == revisions.contents.head.files;
  BaseConfig base_config;
  if (!report.identical) {
    const auto configs =
        committed_configs(revisions.contents, repository.root(), measuring.rules, setup.plan);
    Review review = review_gate_changes(configs, measuring, request.policy_from, setup);
    setup.policy = std::move(review.policy);
    report.policy = setup.policy.name;
    report.remarks.add(review.remarks);
    base_config = {configs, setup.plan, measuring};
  }
  std::optional<Anchor> anchor;
  if (!request.anchor.empty()) anchor.emplace(repository, request, setup, revisions.contents.head);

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
                  .accept = request.accept,
                  .commits = {report.sources.base.commit, report.sources.head.commit},
                  .explains = request.explain},
                 session)
        .add_to(report);
  }
  if (anchor) anchor->add_results(session, report);
  return facts;
}

}  // namespace

Answer run(const CompareRequest& request, Session& session) {
  if (request.dry_run) return dry_run(request, session);
  return attempt(session.heading, [&](Report& report) {
    report.seed = request.measuring.seed;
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
        fmt::format("stored in {} as a {} run", quote(file.string()), name_of(facts.type)));
  });
}

}  // namespace perfgate::app
