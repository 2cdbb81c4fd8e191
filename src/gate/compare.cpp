#include "gate/compare.hpp"

#include <fmt/format.h>

#include "gate/anchor.hpp"
#include "gate/gate_changes.hpp"
#include "gate/pair.hpp"
#include "gate/run_facts.hpp"

namespace perfgate::gate {

RunFacts compare(const Request& request, Progress& progress, Report& report) {
  const git::Repository repository(fs::current_path(), request.access(), progress);
  Setup setup = load_setup_to_run(request);
  report.policy = setup.policy.name;

  Revisions revisions = choose_revisions(repository, request);
  report.sources = revisions.sources;
  report.choice = revisions.reason;
  report.remarks.warnings = revisions.warnings;
  progress.step(fmt::format("base is {}, head is {}{}: {}", report.sources.base.commit,
                            report.sources.head.commit,
                            report.sources.head.edited ? " with edits" : "", report.choice));
  RunFacts facts;
  if (!request.history.empty())
    facts = facts_of_comparison(repository, request, setup.plan, revisions);
  const bool identical = revisions.contents.base.files == revisions.contents.head.files;
  if (!identical) {
    review_gate_changes(
        committed_configs(revisions.contents, repository.root(), request, setup.plan), request,
        setup, report);
    report.policy = setup.policy.name;
  }
  std::optional<Anchor> anchor;
  if (!request.anchor.empty()) anchor.emplace(repository, request, setup, revisions.contents.head);

  if (identical) {
    report.identical = true;
    report.verdict = Outcome::pass;
    report.remarks.notices.emplace_back(
        anchor ? "The trees of base and head are identical."
               : "The two trees are identical, so nothing was built or run.");
  } else {
    Pair pair = pair_of(repository, request, std::move(setup), std::move(revisions.contents));
    pair.accepts = true;
    compare_pair(repository, request, std::move(pair), progress, report);
  }
  if (anchor) anchor->add_results(progress, report);
  return facts;
}

}  // namespace perfgate::gate
