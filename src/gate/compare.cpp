#include "gate/compare.hpp"

#include <fmt/format.h>

#include "gate/anchor.hpp"
#include "gate/gate_changes.hpp"
#include "gate/pair.hpp"
#include "gate/run_facts.hpp"

namespace perfgate::gate {

RunFacts compare(const Request& request, Progress& progress, Comparison& comparison) {
  const git::Repository repository(fs::current_path(), request.access(), progress);
  Setup setup = load_setup_to_run(request);
  comparison.policy = setup.policy.name;

  Revisions revisions = choose_revisions(repository, request);
  comparison.sources = revisions.sources;
  comparison.choice = revisions.reason;
  comparison.warnings = revisions.warnings;
  progress.step(fmt::format("base is {}, head is {}{}: {}", comparison.sources.base.commit,
                            comparison.sources.head.commit,
                            comparison.sources.head.edited ? " with edits" : "",
                            comparison.choice));
  RunFacts facts;
  if (!request.history.empty())
    facts = facts_of_comparison(repository, request, setup.plan, revisions);
  const bool identical = revisions.contents.base.files == revisions.contents.head.files;
  if (!identical) {
    review_gate_changes(
        committed_configs(revisions.contents, repository.root(), request, setup.plan), request,
        setup, comparison);
    comparison.policy = setup.policy.name;
  }
  std::optional<Anchor> anchor;
  if (!request.anchor.empty()) anchor.emplace(repository, request, setup, revisions.contents.head);

  if (identical) {
    comparison.identical = true;
    comparison.verdict = Outcome::pass;
    comparison.notices.emplace_back(
        anchor ? "The trees of base and head are identical."
               : "The two trees are identical, so nothing was built or run.");
  } else {
    Pair pair = pair_of(repository, request, std::move(setup), std::move(revisions.contents));
    pair.accepts = true;
    compare_pair(repository, request, std::move(pair), progress, comparison);
  }
  if (anchor) anchor->add_results(progress, comparison);
  return facts;
}

}  // namespace perfgate::gate
